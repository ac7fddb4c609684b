package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// replay fills copies of the read models' tables, for a rebuild to swap in or a comparison to check against.
type replay struct {
	*ReadModels
	conn   *pgx.Conn // its own, outside the pool
	prefix string    // of the copies' names
}

func (m *ReadModels) newReplay(ctx context.Context, prefix string) (replay, error) {
	conn, err := m.db.Dedicated(ctx)
	if err != nil {
		return replay{}, err
	}
	return replay{m, conn, prefix}, nil
}

func (r replay) tables() (all []*table) {
	for _, model := range r.models {
		all = append(all, model.tables...)
	}
	return all
}

// span gives, for a model, the checkpoint that its events follow and the position of the last.
type span func(*model) (after checkpoint, until eventstore.Position)

// insert adds each model's rows for the events within its span.
func (r replay) insert(ctx context.Context, stored []events.Stored, within span) error {
	s, err := r.inserting(ctx, stored, within)
	if err != nil {
		return err
	}
	return r.run(ctx, s)
}

func (r replay) inserting(ctx context.Context, stored []events.Stored, within span) (s statement, _ error) {
	for _, model := range r.models {
		after, until := within(model)
		if !after.at.Before(until) {
			continue
		}
		added, err := r.rowsBetween(ctx, model, stored, after, until)
		if err != nil {
			return s, err
		}
		if err := s.insert(model, added, r.prefix, "true"); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (r replay) run(ctx context.Context, s statement) (err error) {
	if len(s.steps) > 0 {
		_, err = r.conn.Exec(ctx, s.then("select"), s.args...)
	}
	return err
}
