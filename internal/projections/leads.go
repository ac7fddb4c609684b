package projections

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// Lead is the last clue that a source gave under one rule in one minute.
type Lead struct {
	Position eventstore.Position
	N        int
	At       time.Time
	By       events.SourceKind
	// Source is a keyed hash.
	Source string
	defence.Tally
}

// pastFindings gives, for the clue s, its source's open finding and the position at which the last was closed.
const pastFindings = `lateral (
	select (array_agg(f.id) filter (where c.id is null))[1] as open,
		coalesce((array_agg(c.position order by c.position desc) filter (where c.id is not null))[1], '') as closed
	from findings f left join finding_closings c using (id)
	where f.rule = s.rule and f.id in (select finding_id from finding_accounts where source = s.source)
) past`

// Leads returns those of the next clues, without their regulars, and the position to go on from.
// A /48 gives none while all its clues are from one /64, which has its own.
func (m *ReadModels) Leads(ctx context.Context, after eventstore.Position) (_ []Lead, until eventstore.Position, err error) {
	if until, err = m.Bookmark(ctx, findingsModel.name); err != nil || !after.Before(until) {
		return nil, after, err
	}
	var isNews bool
	db := m.queries[findingsModel]
	if err := db.QueryRow(ctx, `select least($2, (select position from clues where position > $1 order by position offset 10000 limit 1)),
		exists (select from clues where position > $1)`, after, until).Scan(&until, &isNews); err != nil || !isNews {
		return nil, until, err
	}
	leads, err := pgx.CollectRows(db.Query(ctx, `
		select s.position, n, s.occurred_at, kind, encode(source, 'hex'), rule, in_a_day, in_a_burst, 0, open is not null from (
			select distinct on (source, rule, date_trunc('minute', occurred_at)) * from clues where position > $1 and position <= $2
			order by source, rule, date_trunc('minute', occurred_at), position desc
		) s, `+pastFindings+`, lateral (
			select count(*) as in_a_day, count(*) filter (where latest > s.occurred_at - $4::interval) as in_a_burst,
				min(first_part) = max(last_part) as is_one_part
			from (
				select max(occurred_at) as latest,
					min(encode(part, 'hex') collate "C") as first_part, max(encode(part, 'hex') collate "C") as last_part
				from clues where source = s.source and rule = s.rule and occurred_at > s.occurred_at - $3::interval
					and position > closed and position <= s.position and not follows
				group by user_id, case user_id when $5 then position end
			) victims
		) counts where is_one_part is not true order by s.position`,
		after, until, defence.Day, defence.Burst, id.User{}.String()), pgx.RowToStructByPos[Lead])
	return leads, until, err
}

// Regulars counts the accounts that had a session at a lead's source, before its day.
func (m *ReadModels) Regulars(ctx context.Context, lead Lead) (int, error) {
	if err := m.await(ctx, sightingsModel); err != nil || lead.By == events.ClientSource {
		return 0, err
	}
	stored, err := m.eventsAt(ctx, []eventstore.Position{lead.Position})
	clues := defence.Clues(stored[lead.Position])
	if err != nil || lead.N >= len(clues) { // it was erased, or is not authentic
		return 0, err
	}
	terms := termsWithin(defence.SourceOf(lead.By, clues[lead.N].From))
	return underOneKey(ctx, m, func(index searchIndex) (regulars int, _ error) {
		h := index.hashAll(terms)
		err := m.queries[sightingsModel].QueryRow(ctx, fmt.Sprintf(`select count(*) from (
				select user_id from sightings where %s = any($1) and generation is not null and occurred_at between $3 and $4
				union
				select user_id from address_changes where network = any($2) and occurred_at between $3 and $4
			) regulars`, terms[0].Kind), h.sightings, h.networks,
			lead.At.Add(-defence.RegularsSince), lead.At.Add(-defence.Day)).Scan(&regulars)
		return regulars, err
	})
}

// Suspect is an account's first clue. Its User is zero for the numbers that have no account.
type Suspect struct {
	User id.User
	At   time.Time
	From events.Device
}

// Unnamed returns a lead's open finding, if it has one, and the accounts within a span that this does not name yet.
func (m *ReadModels) Unnamed(ctx context.Context, lead Lead, span time.Duration) (open id.Finding, suspects []Suspect, _ error) {
	if err := m.await(ctx, findingsModel); err != nil {
		return open, nil, err
	}
	var (
		positions []eventstore.Position
		position  eventstore.Position
		numbers   []int
		n         int
	)
	if _, err := pgx.ForEachRow(m.queries[findingsModel].Query(ctx, `
		select open, first.position, first.n from clues s, `+pastFindings+`, lateral (
			select distinct on (user_id) position, n from clues other
			where source = s.source and rule = s.rule and occurred_at > s.occurred_at - $3::interval
				and position > closed and position <= s.position
				and not exists (select from finding_accounts where finding_id = open and user_id = other.user_id)
			order by user_id, position
		) first where s.position = $1 and s.n = $2 order by first.position`, lead.Position, lead.N, span),
		[]any{&open, &position, &n}, func() error {
			positions, numbers = append(positions, position), append(numbers, n)
			return nil
		}); err != nil {
		return open, nil, err
	}
	stored, err := m.eventsAt(ctx, positions)
	for i, position := range positions {
		if clues := defence.Clues(stored[position]); numbers[i] < len(clues) { // or else it was erased, or is not authentic
			suspects = append(suspects, Suspect{stored[position].Owner, stored[position].At, clues[numbers[i]].From})
		}
	}
	return open, suspects, err
}
