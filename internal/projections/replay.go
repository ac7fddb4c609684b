package projections

import (
	"cmp"
	"context"
	"iter"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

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

// insert adds each model's rows for the events within its span. It makes the rows of one batch while Postgres stores those of the last.
func (r replay) insert(ctx context.Context, batches iter.Seq2[[]events.Stored, error], within span) error {
	storing, ctx := errgroup.WithContext(ctx)
	storing.SetLimit(1)
	for stored, err := range batches {
		var s statement
		if err == nil {
			s, err = r.inserting(ctx, stored, within)
		}
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return cmp.Or(storing.Wait(), err)
		}
		if len(s.steps) > 0 {
			storing.Go(func() error {
				_, err := r.conn.Exec(ctx, s.then("select"), s.args...)
				return err
			})
		}
	}
	return storing.Wait()
}

// decoded yields what decode makes of each batch of the log between two positions.
func (r replay) decoded(
	ctx context.Context, after, until eventstore.Position, decode func(eventstore.Batch) ([]events.Stored, error),
) iter.Seq2[[]events.Stored, error] {
	return func(yield func([]events.Stored, error) bool) {
		for batch, err := range eventstore.Between(ctx, r.store, after, until) {
			var stored []events.Stored
			if err == nil {
				stored, err = decode(batch)
			}
			if !yield(stored, err) {
				return
			}
		}
	}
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
