package projections

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// replay fills copies of the read models' tables, for a rebuild to swap in or a comparison to check against.
type replay struct {
	*ReadModels
	models []*model
	conn   *pgx.Conn // its own, outside the pool
	prefix string    // of the copies' names
}

func (m *ReadModels) newReplay(ctx context.Context, models []*model, prefix string) (replay, error) {
	conn, err := m.db.Dedicated(ctx)
	if err != nil {
		return replay{}, err
	}
	return replay{m, models, conn, prefix}, nil
}

func (r replay) tables() (all []*table) {
	for _, model := range r.models {
		all = append(all, model.tables...)
	}
	return all
}

// span gives, for a model, the bookmark that its events follow and the position of the last.
type span func(*model) (after bookmark, until eventstore.Position)

// insert adds each model's rows for the events that feed gives it, within the model's span.
// It makes the rows of one batch while Postgres stores those of the last.
func (r replay) insert(ctx context.Context, within span, feed func(add func([]events.Stored) error) error) error {
	storing, ctx := errgroup.WithContext(ctx)
	storing.SetLimit(1)
	err := feed(func(stored []events.Stored) error {
		s, err := r.inserting(ctx, stored, within)
		if err = cmp.Or(context.Cause(ctx), err); err != nil || len(s.steps) == 0 {
			return err
		}
		storing.Go(func() error {
			_, err := r.conn.Exec(ctx, s.then("select"), s.args...)
			return err
		})
		return nil
	})
	return cmp.Or(storing.Wait(), err)
}

func (r replay) inserting(ctx context.Context, stored []events.Stored, within span) (s statement, _ error) {
	if err := r.openFor(ctx, r.models, stored); err != nil {
		return s, err
	}
	for _, model := range r.models {
		after, until := within(model)
		if !after.at.Before(until) {
			continue
		}
		added, err := r.rowsBetween(model, stored, after, until)
		if err != nil {
			return s, err
		}
		s.insert(model, added, r.prefix, "true")
	}
	return s, nil
}
