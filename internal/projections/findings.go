package projections

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

const isOpen = `id not in (select id from finding_closings)`

// FindingQuery picks a page of findings. A zero field matches all.
type FindingQuery struct {
	Filter
	ID     id.Finding
	Rule   events.Rule
	Status wire.FindingStatus
	// OfStaff, if set, picks the findings about staff, or all the others.
	OfStaff *bool
}

// Findings returns a page, by the time at which they were raised.
func (m *ReadModels) Findings(ctx context.Context, q FindingQuery) (page wire.Page[*wire.Finding], _ error) {
	if err := m.await(ctx, findingsModel); err != nil {
		return page, err
	}
	c := Filter{From: q.From, To: q.To}.conditions("")
	c.add(!q.ID.IsZero(), "id = ?", q.ID)
	c.add(!q.User.IsZero(), "id in (select finding_id from finding_accounts where user_id = ?)", q.User)
	c.add(q.Rule != "", "rule = ?", q.Rule)
	c.add(q.Status != "", "("+isOpen+") = ?", q.Status == wire.Open)
	c.add(q.OfStaff != nil, "(staff is not null) = ?", q.OfStaff)
	l, err := list(ctx, m.queries[findingsModel], findingsTable, q.Filter, c, `id, occurred_at, rule, kind, staff`,
		func(f *wire.Finding) []any { return []any{&f.ID, &f.RaisedAt, &f.Rule, &f.By, &f.Staff} })
	if err != nil {
		return page, err
	}
	return l.Page, m.describeFindings(ctx, l.Items)
}

// Finding fails with fault.NotFound if there is none.
func (m *ReadModels) Finding(ctx context.Context, finding id.Finding) (*wire.Finding, error) {
	page, err := m.Findings(ctx, FindingQuery{ID: finding, Filter: Filter{Limit: 1}})
	if err != nil || len(page.Items) == 0 {
		return nil, cmp.Or[error](err, fault.NotFound)
	}
	return page.Items[0], nil
}

func (m *ReadModels) describeFindings(ctx context.Context, findings []*wire.Finding) error {
	const namedAccounts = 100
	var (
		ids        = make([]id.Finding, len(findings))
		devices    = make([]events.Personal[events.Device], len(findings))
		oneAddress = make([]bool, len(findings))
		firsts     = make([]id.User, len(findings))
		notes      comments
	)
	for i, f := range findings {
		ids[i] = f.ID
	}
	rows := m.queries[findingsModel].Query(ctx, `
		select c.user_id, c.note, c.occurred_at, c.admin_id, a.* from unnest($1::uuid[]) with ordinality as asked (id, n)
		left join finding_closings c using (id), lateral (
			select count(*) filter (where user_id <> $3), count(*) filter (where user_id = $3) > 0, min(seen_at), max(seen_at),
				coalesce((array_agg(user_id order by seen_at, user_id) filter (where user_id <> $3))[:$2], '{}'),
				(array_agg(device order by seen_at, user_id))[1], count(distinct address) = 1 and bool_and(user_id <> $3) is true,
				(array_agg(user_id order by seen_at, user_id))[1]
			from finding_accounts where finding_id = asked.id
		) a order by n`, ids, namedAccounts, id.User{}.String())
	defer rows.Close()
	for i := 0; rows.Next(); i++ {
		f := findings[i]
		if err := rows.Scan(append(notes.columns(&f.Note), &f.ClosedAt, &f.ClosedByUserID, &f.Accounts, &f.UnknownNumbers,
			&f.FirstSeenAt, &f.LastSeenAt, &f.UserIDs, &devices[i].Sealed, &oneAddress[i], &firsts[i])...); err != nil {
			return err
		}
	}
	keys, err := m.vault.Keys(ctx, firsts)
	for i, f := range findings {
		// An edited row leaves the source blank, and verify names it.
		_ = devices[i].Open(events.KeysAbout(firsts[i], keys[firsts[i]], m.vault.ServiceKey()).Person)
		term := sourceTerm(devices[i].Value, f.By)
		if term.Kind == Network && oneAddress[i] {
			term = termOf(devices[i].Value, Address)
		}
		f.Source, f.Location = wire.SourceOf(f.By, term.Value), m.Atlas.Locate(devices[i].Value.IPAddress)
		if f.By == events.WideSource {
			f.By = events.NetworkSource
		}
		if f.By == events.ClientSource {
			f.ClientID, f.Source = term.Value, wire.Source{}
		}
		if f.Summary, f.Status = f.Rule.Words(), wire.Open; f.ClosedAt != nil {
			f.Status = wire.Closed
		}
	}
	return cmp.Or(rows.Err(), err, notes.open(ctx, m.vault))
}

// FindingAccounts returns a page of a finding's accounts, in the order of their ids, with all that its source has done to each.
// That may begin long before the clue: a thief uses a token for a while before it is found to be reused.
func (m *ReadModels) FindingAccounts(ctx context.Context, finding id.Finding, after id.User, limit int) ([]wire.Match, error) {
	f, err := m.Finding(ctx, finding)
	if err != nil || f.FirstSeenAt == nil {
		return []wire.Match{}, err
	}
	var (
		users  []id.User
		user   id.User
		seenAt time.Time
		named  = []wire.Match{}
	)
	if _, err := pgx.ForEachRow(m.queries[findingsModel].Query(ctx, `select user_id, seen_at from finding_accounts
		where finding_id = $1 and user_id > $2 order by user_id limit $3`, finding, after.String(), limit), []any{&user, &seenAt},
		func() error {
			users, named = append(users, user), append(named, wire.Match{UserID: user, FirstSeenAt: seenAt, LastSeenAt: seenAt})
			return nil
		}); err != nil || len(users) == 0 {
		return named, err
	}
	term := Term{DeviceID, f.Source.DeviceID}
	if f.By == events.NetworkSource {
		term, _ = AddressTerm(f.Source.IPAddress) // a blank one matches nothing
	}
	matches, err := m.Search(ctx, Search{Term: term, Among: users, Limit: len(users)})
	for i := range named {
		if len(matches) > 0 && matches[0].UserID == named[i].UserID {
			named[i], matches = matches[0], matches[1:]
		}
	}
	return named, err
}

// OpenFindings counts those of a rule. It makes do with a read model that is behind.
func (m *ReadModels) OpenFindings(ctx context.Context, rule events.Rule) (open int, err error) {
	err = m.queries[findingsModel].QueryRow(ctx, `select count(*) from findings where rule = $1 and `+isOpen, rule).Scan(&open)
	return open, err
}
