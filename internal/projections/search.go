package projections

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// Search asks which accounts a term has touched.
type Search struct {
	Term     Term
	From, To time.Time // To is excluded; zero means no bound
	After    id.User   // the last of the page before
	Limit    int
	// Among, if set, holds the only users to look at, in order.
	Among []id.User
}

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// search is a Search under way, with its term as the tables hold it.
type search struct {
	*ReadModels
	Search
	index searchIndex
	hashedTerms
}

// Search returns a page of accounts, in the order of their ids.
func (m *ReadModels) Search(ctx context.Context, q Search) ([]wire.Match, error) {
	if err := cmp.Or(m.await(ctx, sightingsModel), m.await(ctx, sessionsModel)); err != nil {
		return nil, err
	}
	q.To = cmp.Or(q.To, endOfTime)
	return underOneKey(ctx, m, func(index searchIndex) ([]wire.Match, error) {
		s := search{m, q, index, index.hashAll(q.Term.parts())}
		slices.SortFunc(s.networks, bytes.Compare)
		return s.page(ctx)
	})
}

func (s search) page(ctx context.Context) ([]wire.Match, error) {
	page := []wire.Match{}
	for {
		users, err := s.candidates(ctx)
		if err != nil || len(users) == 0 {
			return page, err
		}
		periods, periodsErr := s.periodsOfUse(ctx, users, s.index)
		visits, err := s.sightingsOf(ctx, users)
		if err := cmp.Or(periodsErr, err); err != nil {
			return nil, err
		}
		for _, s.After = range users {
			match, err := s.match(ctx, s.After, visits[s.After], periods[s.After])
			if err != nil {
				return nil, err
			}
			if !match.LastSeenAt.IsZero() {
				if page = append(page, match); len(page) == s.Limit {
					return page, nil
				}
			}
		}
		if len(users) < s.Limit { // there are no more, and asking again about a /48 takes 131,072 looks at an index
			return page, nil
		}
	}
}

// candidates returns the next users whom the term met in the period, or met earlier through a session that was still in use by then.
func (s search) candidates(ctx context.Context) ([]id.User, error) {
	if s.Among != nil {
		return s.Among[slices.Index(s.Among, s.After)+1:], nil
	}
	return pgx.CollectRows(s.queries[sightingsModel].Query(ctx, fmt.Sprintf(`
		select user_id from unnest($1::bytea[]) as hash, lateral (
			select distinct user_id from sightings s where %s = hash and user_id > $2 and occurred_at < $4 and (occurred_at >= $3
				or generation is not null and exists (select from families where id = s.family_id and created_at >= $3 offset 0))
			order by user_id limit $5) met
		union
		select user_id from unnest($6::bytea[]) as hash, lateral (
			select distinct user_id from address_changes r where network = hash and (address = any($7) or $7 is null) and user_id > $2
				and occurred_at < $4
				and (occurred_at >= $3 or exists (select from families where id `+inFamilyRange+` and created_at >= $3 offset 0))
			order by user_id limit $5) met
		order by user_id limit $5`, s.Term.Kind),
		s.sightings, s.After.String(), s.From, s.To, s.Limit, s.networks, s.addresses), pgx.RowTo[id.User])
}

// visit is a time that the term met an account. With a generation, a session came there and stayed.
type visit struct {
	at time.Time
	wire.Activity
	family     id.Family
	generation *uint32
}

func (s search) sightingsOf(ctx context.Context, users []id.User) (map[id.User][]visit, error) {
	var (
		visits = map[id.User][]visit{}
		user   id.User
		v      visit
	)
	_, err := pgx.ForEachRow(s.queries[sightingsModel].Query(ctx, fmt.Sprintf(`
		select user_id, occurred_at, sign_ins, failures, changes, family_id, generation from sightings
		where %s = any($1) and user_id = any($2) and occurred_at < $4 and (occurred_at >= $3 or generation is not null)`, s.Term.Kind),
		s.sightings, users, s.From, s.To),
		[]any{&user, &v.at, &v.SignIns, &v.Failures, &v.Changes, &v.family, &v.generation}, func() error {
			visits[user] = append(visits[user], v)
			return nil
		})
	return visits, err
}

func (s search) matches(p periodOfUse) bool {
	network := []byte(p.place[:min(networkSize, len(p.place))])
	_, isWithin := slices.BinarySearchFunc(s.networks, network, bytes.Compare)
	return s.Term == Term{DeviceID, p.deviceID} || isWithin && (s.addresses == nil || p.place[networkSize:] == string(s.addresses[0]))
}

// match sums up a user's visits. It has no times if none falls into the period.
func (s search) match(ctx context.Context, user id.User, visits []visit, periods []periodOfUse) (match wire.Match, _ error) {
	lastUses, signedIn, used := map[id.Session]time.Time{}, map[id.Family]bool{}, map[id.Family]bool{}
	for _, p := range periods {
		lastUses[id.SessionOf(p.family, p.generation)], signedIn[p.family] = p.until, p.signedIn
		if p.onlyAddressChanged && p.from.Before(s.To) && s.matches(p) {
			visits = append(visits, visit{at: p.from, family: p.family, generation: &p.generation})
		}
	}
	slices.SortStableFunc(visits, func(a, b visit) int { return a.at.Compare(b.at) })
	for _, v := range visits {
		first, last := v.at, v.at
		if v.generation != nil {
			var err error
			began := id.SessionOf(v.family, *v.generation)
			if first, last, err = s.usesOf(ctx, user, began, v.at, cmp.Or(lastUses[began], v.at)); err != nil {
				return match, err
			}
		}
		if last.IsZero() {
			continue
		}
		if match.UserID = user; match.FirstSeenAt.IsZero() || first.Before(match.FirstSeenAt) {
			match.FirstSeenAt = first
		}
		if last.After(match.LastSeenAt) {
			match.LastSeenAt = last
		}
		if !v.at.Before(s.From) {
			match.SignIns, match.Failures, match.Changes = match.SignIns+v.SignIns, match.Failures+v.Failures, match.Changes+v.Changes
		}
		if signedIn[v.family] && !used[v.family] {
			used[v.family], match.ActiveSessions = true, match.ActiveSessions+1
		}
		if match.UndoSince == nil && !v.family.IsZero() {
			match.UndoSince = new(firstUse(periods, v.family, v.at, s.From))
		}
	}
	return match, nil
}

// usesOf returns a period of use's first and last use within the search's times, or zero.
// Only a period that reaches across the search's start or end needs the user's stream.
func (s search) usesOf(ctx context.Context, user id.User, began id.Session, from, until time.Time) (first, last time.Time, _ error) {
	switch {
	case until.Before(s.From):
		return first, last, nil
	case !from.Before(s.From) && until.Before(s.To):
		return from, until, nil
	}
	for stored, err := range s.backwards(ctx, user, slices.MaxFunc([]time.Time{from, s.From}, time.Time.Compare)) {
		if err != nil {
			return first, last, err
		}
		e, ok := SessionEventOf(stored)
		if !ok || e.Type == wire.SessionRevoked || e.FamilyID != id.FamilyOf(began) || stored.At.After(until) || !stored.At.Before(s.To) {
			continue
		}
		if stored.At.Before(s.From) || id.Generation(e.SessionID) < id.Generation(began) {
			break
		}
		if first, last = stored.At, cmp.Or(last, stored.At); !from.Before(s.From) {
			return from, last, nil
		}
	}
	return first, last, nil
}
