package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Failure is a failed sign-in, or several that are alike.
type Failure struct {
	EventID    id.Event      `json:"eventId"`
	OccurredAt time.Time     `json:"occurredAt"`
	UserID     *id.User      `json:"userId"`
	Method     events.Method `json:"signInMethod,omitempty"`
	Refusal    fault.Code    `json:"refusal"`
	Count      int           `json:"count"`
	Device     events.Device `json:"device"`

	cursor Cursor
}

// Cursor is where the list goes on after this line.
func (f Failure) Cursor() string { return f.cursor.String() }

// Failures returns a page of the failed sign-ins.
func (m *ReadModels) Failures(ctx context.Context, f Filter) ([]Failure, error) {
	if err := m.await(ctx, sightingsModel); err != nil {
		return nil, err
	}
	if err := eventInTable(m.queries[sightingsModel], sightingsTable).check(ctx, f.After); err != nil {
		return nil, err
	}
	from, args := f.page(sightingsTable, failuresWithin(f))
	var positions []eventstore.Position
	rows := m.queries[sightingsModel].Query(ctx, `select position, event_id, occurred_at, user_id, refusal, failures`+from, args...)
	page, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r Failure, err error) {
		err = row.Scan(&r.cursor.Position, &r.EventID, &r.OccurredAt, &r.UserID, &r.Refusal, &r.Count)
		r.cursor.Event, positions = r.EventID, append(positions, r.cursor.Position)
		return r, err
	})
	if err != nil {
		return nil, err
	}
	stored, err := m.eventsAt(ctx, positions)
	for i, at := range positions {
		page[i].Device = stored[at].Origin().Value
		if failed, ok := stored[at].Event.(*events.SignInFailed); ok {
			page[i].Method = failed.Method
		} else if refused, ok := stored[at].Event.(*events.SignInRefused); ok {
			page[i].Method = refused.Method
		}
	}
	return page, err
}

// FailureCount is how many attempts got one refusal in one stretch of time.
type FailureCount struct {
	From    time.Time  `json:"from"`
	Refusal fault.Code `json:"refusal"`
	Count   int        `json:"count"`
}

// CountFailures groups the failed sign-ins by refusal and by steps from f.From.
func (m *ReadModels) CountFailures(ctx context.Context, f Filter, step time.Duration) ([]FailureCount, error) {
	if err := m.await(ctx, sightingsModel); err != nil {
		return nil, err
	}
	query, args := f.counts(sightingsTable, failuresWithin(f), "refusal, sum(failures)", step)
	return pgx.CollectRows(m.queries[sightingsModel].Query(ctx, query, args...), pgx.RowToStructByPos[FailureCount])
}

func failuresWithin(f Filter) *conditions {
	c := f.conditions("")
	c.clauses = append(c.clauses, "failures > 0")
	return c
}
