package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/wire"
)

// Failures returns a page of the failed sign-ins.
func (m *ReadModels) Failures(ctx context.Context, f Filter) (page wire.Page[*wire.Failure], _ error) {
	if err := m.await(ctx, sightingsModel); err != nil {
		return page, err
	}
	l, err := list(ctx, m.queries[sightingsModel], sightingsTable, f, failuresWithin(f),
		`event_id, occurred_at, user_id, refusal, failures`,
		func(r *wire.Failure) []any { return []any{&r.EventID, &r.OccurredAt, &r.UserID, &r.Refusal, &r.Count} })
	if err != nil {
		return page, err
	}
	stored, err := m.eventsAt(ctx, l.positions)
	for i, r := range l.Items {
		s := stored[l.positions[i]]
		r.Device = s.Origin().Value
		if failed, ok := s.Event.(*events.SignInFailed); ok {
			r.SignInMethod = failed.Method
		} else if refused, ok := s.Event.(*events.SignInRefused); ok {
			r.SignInMethod = refused.Method
		}
	}
	return l.Page, err
}

// CountFailures groups the failed sign-ins by refusal and by steps from f.From.
func (m *ReadModels) CountFailures(ctx context.Context, f Filter, step time.Duration) ([]wire.FailureCount, error) {
	if err := m.await(ctx, sightingsModel); err != nil {
		return nil, err
	}
	query, args := f.counts(sightingsTable, failuresWithin(f), "refusal, sum(failures)", step)
	return pgx.CollectRows(m.queries[sightingsModel].Query(ctx, query, args...), pgx.RowToStructByPos[wire.FailureCount])
}

func failuresWithin(f Filter) *conditions {
	c := f.conditions("")
	c.clauses = append(c.clauses, "failures > 0")
	return c
}
