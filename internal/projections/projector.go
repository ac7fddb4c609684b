package projections

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/subscription"
	"pin.internal/identity/internal/user"
)

// Project keeps the read models up to date for as long as this replica holds the lease.
func (m *ReadModels) Project(ctx context.Context, lease *subscription.Lease) error {
	for batch, err := range m.store.Subscribe(ctx, lease.At()) {
		if err != nil {
			return err
		}
		added, err := m.project(ctx, batch)
		if err != nil {
			return err
		}
		inserts, args, err := added.inserts("", subscription.FirstFreeParameter)
		if err != nil {
			return err
		}
		if err := lease.Advance(ctx, batch.End, inserts, args...); err != nil {
			return err
		}
		m.progress.hint()
		if len(added[markRow{}.table()]) > 0 {
			if err := pruneMarks(ctx, m.db); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// project returns a batch's rows. It also carries out the batch's erasures
// again, so that neither a crash nor a restored backup keeps a key.
func (m *ReadModels) project(ctx context.Context, batch eventstore.Batch) (rowsByTable, error) {
	stored, err := events.DecodeWanted(batch.Records, func(events.Event) bool { return true })
	if err != nil {
		return nil, err
	}
	added := rowsByTable{}
	for _, s := range stored {
		added.project(s)
		if _, erased := s.Event.(*events.UserErased); erased {
			if err := m.vault.Forget(ctx, s.Owner); err != nil {
				return nil, err
			}
		}
	}
	return added, nil
}

// inserts returns a common table expression per table. Each takes effect if
// "moved" has a row, and reads its rows from one JSON parameter.
func (r rowsByTable) inserts(schemaPrefix string, firstParameter int) (sql string, args []any, err error) {
	var inserts strings.Builder
	for _, name := range tables {
		if len(r[name]) == 0 {
			continue
		}
		rows, err := json.Marshal(r[name])
		if err != nil {
			return "", nil, err
		}
		fmt.Fprintf(&inserts, `, new_%[1]s as (insert into %[2]s%[1]s
			select r.* from moved, json_populate_recordset(null::%[2]s%[1]s, $%[3]d) r)`,
			name, schemaPrefix, firstParameter+len(args))
		args = append(args, rows)
	}
	return inserts.String(), args, nil
}

type executor interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
}

// pruneMarks goes by the newest mark, not the clock, so that a rebuild keeps the same rows.
func pruneMarks(ctx context.Context, db executor) error {
	_, err := db.Exec(ctx, `delete from idempotency_marks
		where created_at < (select max(created_at) from idempotency_marks) - $1::interval`, user.IdempotencyWindow)
	return err
}
