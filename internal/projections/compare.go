package projections

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/subscription"
)

// Disagreement is a place where the revocations table differs from the log.
type Disagreement struct {
	Position eventstore.Position
	EventID  id.Event
	User     id.User
	Problem  string
}

// Projected returns how far the read models go, after giving the projector its usual time to catch up.
func (m *ReadModels) Projected(ctx context.Context) (eventstore.Position, error) {
	if err := m.barrier(ctx); err != nil && !errors.Is(err, fault.Unavailable) {
		return eventstore.Position{}, err
	}
	return subscription.Checkpoint(ctx, m.db, subscription.Projector)
}

// CompareRevocations checks that the rows after one position and up to another
// are exactly those that the events would make. A zero owner means everyone's rows.
func (m *ReadModels) CompareRevocations(
	ctx context.Context, stored []events.Stored, owner id.User, after, until eventstore.Position,
) ([]Disagreement, error) {
	due := rowsByTable{"revocations": {}}
	for _, s := range stored {
		if !until.Before(s.Position) {
			due.project(s)
		}
	}
	want, err := json.Marshal(due["revocations"])
	if err != nil {
		return nil, err
	}
	c := &conditions{args: []any{want}}
	c.add(true, "position > ?", after)
	c.add(true, "position <= ?", until)
	c.add(!owner.IsZero(), "user_id = ?", owner)
	return m.disagreements(ctx, `
		select position, coalesce(want.event_id, have.event_id), coalesce(want.user_id, have.user_id), case
			when have.event_id is null then 'the revocation is missing from the read model'
			when want.event_id is null then 'the read model has a revocation that the log does not'
			else 'the read model''s row differs from the event' end
		from json_populate_recordset(null::revocations, $1) want
		full join (select * from revocations`+c.where()+`) have using (position)
		where to_jsonb(want) is distinct from to_jsonb(have)`, c.args...)
}

// UnprojectedRevocations returns rows from beyond the projector's checkpoint, which it cannot have written.
func (m *ReadModels) UnprojectedRevocations(ctx context.Context, owner id.User) ([]Disagreement, error) {
	return m.disagreements(ctx, `select position, event_id, user_id, 'the read model has a revocation that the log does not'
		from revocations where position > (select position from readers where name = $1) and user_id = coalesce($2, user_id)`,
		subscription.Projector, owner)
}

func (m *ReadModels) disagreements(ctx context.Context, query string, args ...any) ([]Disagreement, error) {
	rows, _ := m.db.Query(ctx, query+` order by position limit 100`, args...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Disagreement])
}
