package projections

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/http/wire"
	"pin.internal/identity/internal/platform/id"
)

// Search asks which accounts a term has touched.
type Search struct {
	Term     Term
	From, To time.Time // To is excluded; zero means no bound
	After    id.User   // the last of the page before
	Limit    int
}

// A routine refresh has no sighting. It came from where its session last moved to, so the sessions table
// gives the times of a stay: from one generation with a device up to the next.
const searchQuery = `
	select user_id, min(first_seen), max(last_seen),
		coalesce(sum(sign_ins) filter (where occurred_at >= $3), 0),
		coalesce(sum(failures) filter (where occurred_at >= $3), 0),
		coalesce(sum(changes) filter (where occurred_at >= $3), 0),
		count(distinct family_id) filter (where signed_in),
		(array_agg(family_id order by occurred_at) filter (where family_id is not null))[1],
		min(occurred_at) filter (where family_id is not null)
	from (
		select user_id, occurred_at, sign_ins, failures, changes, family_id,
			case when occurred_at >= $3 then occurred_at else (select created_at %[2]s order by generation limit 1) end as first_seen,
			greatest(occurred_at, (select created_at %[2]s order by generation desc limit 1)) as last_seen,
			not exists (select from revocations where family_id = s.family_id offset 0)
				and (select expires_at > $5 from sessions where family_id = s.family_id order by generation desc limit 1) as signed_in
		from sightings s
		where %[1]s and user_id <= $7 and (occurred_at >= $3 or generation is not null)
		order by user_id offset 0
	) seen
	where last_seen >= $3
	group by user_id order by user_id limit $6`

const sightingsOfTheTerm = `%s = ($1::bytea[])[(select key from read_models where name = 'sightings')]
	and user_id > $2 and occurred_at < $4`

// prunedAtBounds finds the accounts with a device whose refreshes were pruned just where the period begins or ends.
const prunedAtBounds = `
	select distinct user_id from sightings s, unnest(array[$3, $4]::timestamptz[]) bound
	where %s and generation is not null and occurred_at < bound and bound < ` + prunedBefore + `
		and (select min(generation) filter (where created_at >= bound) - max(generation) filter (where created_at < bound)
			from sessions where family_id = s.family_id) > 1
	order by user_id limit $5`

const refreshesOfTheStay = `
	from sessions where family_id = s.family_id and created_at >= $3 and created_at < $4 and generation > s.generation
		and generation < coalesce((select min(generation) from sessions
			where family_id = s.family_id and generation > s.generation and device is not null), 1::bigint << 32)`

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// Search returns a page of accounts, in the order of their ids.
func (m *ReadModels) Search(ctx context.Context, q Search) ([]wire.Match, error) {
	if err := cmp.Or(m.await(ctx, sightingsModel), m.await(ctx, sessionsModel)); err != nil {
		return nil, err
	}
	hashes := m.hashesOf(q.Term)
	db, ofTerm, to := m.queries[sightingsModel], fmt.Sprintf(sightingsOfTheTerm, q.Term.Kind), cmp.Or(q.To, endOfTime)
	page := []wire.Match{}
	for after, last := q.After, (id.User{}); last != lastUser && len(page) < q.Limit; after = last {
		var (
			pruned []id.User
			err    error
		)
		if last = lastUser; !q.From.IsZero() || !q.To.IsZero() {
			pruned, err = pgx.CollectRows(db.Query(ctx, fmt.Sprintf(prunedAtBounds, ofTerm),
				hashes, after.String(), q.From, to, restoredAtOnce),
				pgx.RowTo[id.User])
		}
		if len(pruned) == restoredAtOnce {
			last = pruned[len(pruned)-1]
		}
		restored, restoreErr := m.sessionsAround(ctx, pruned, q.From, to)
		query, args, encodeErr := withRestored(restored, fmt.Sprintf(searchQuery, ofTerm, refreshesOfTheStay),
			hashes, after.String(), q.From, to, m.now(), q.Limit-len(page), last)
		if err := cmp.Or(err, restoreErr, encodeErr); err != nil {
			return nil, err
		}
		if page, err = pgx.AppendRows(page, db.Query(ctx, query, args...), pgx.RowToStructByPos[wire.Match]); err != nil {
			return nil, err
		}
	}
	return page, m.fillUndoSince(ctx, page, q.From)
}

const restoredAtOnce = 16

var lastUser = id.User(uuid.Max)

// sessionsAround returns, of each of the users' devices, the sessions just before and after each instant.
func (m *ReadModels) sessionsAround(ctx context.Context, users []id.User, instants ...time.Time) (around []sessionRow, _ error) {
	for _, owner := range users {
		all, err := m.sessionsInLog(ctx, owner)
		if err != nil {
			return nil, err
		}
		last := map[id.Family]sessionRow{}
		for _, r := range all {
			earlier, rotated := last[r.FamilyID]
			if last[r.FamilyID] = r; rotated && slices.ContainsFunc(instants, func(t time.Time) bool {
				return earlier.CreatedAt.Before(t) && !r.CreatedAt.Before(t)
			}) {
				around = append(around, earlier, r)
			}
		}
	}
	return around, nil
}
