package projections

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/http/wire"
)

// Rankings returns those that touched the most accounts within f's period. Routine refreshes do not count.
func (m *ReadModels) Rankings(ctx context.Context, by TermKind, f Filter) ([]wire.Rank, error) {
	if err := m.await(ctx, sightingsModel); err != nil {
		return nil, err
	}
	c := f.conditions("")
	rows := m.queries[sightingsModel].Query(ctx, fmt.Sprintf(`
		select (select position from sightings where %[1]s = hash limit 1), accounts, sign_ins, failures, changes
		from (
			select %[1]s as hash, count(distinct user_id) as accounts,
				sum(sign_ins) as sign_ins, sum(failures) as failures, sum(changes) as changes
			from sightings%[2]s and %[1]s is not null group by 1 order by accounts desc, failures desc, hash limit %[3]d
		) ranked order by accounts desc, failures desc, hash`, by, c.where(), f.Limit), c.args...)
	var samples []eventstore.Position
	ranks, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r wire.Rank, err error) {
		var sample eventstore.Position
		err = row.Scan(&sample, &r.Accounts, &r.SignIns, &r.Failures, &r.Changes)
		samples = append(samples, sample)
		return r, err
	})
	if err != nil {
		return nil, err
	}
	// The index has only hashes, so each value comes from one of its events.
	stored, err := m.eventsAt(ctx, samples)
	for i, sample := range samples {
		ranks[i].Value = termOf(stored[sample].Origin().Value, by).Value
	}
	return ranks, err
}
