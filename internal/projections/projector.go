package projections

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/reader"
)

// Project keeps the read models up to date for one turn.
func (m *ReadModels) Project(ctx context.Context, turn *reader.Turn) error {
	for batch, err := range m.store.Subscribe(ctx, turn.At()) {
		if err != nil {
			return err
		}
		inserts, args, err := insertsFor(batch, "", 5)
		if err != nil {
			return err
		}
		if err := turn.Advance(ctx, batch.End, inserts, args...); err != nil {
			return err
		}
		m.progress.advance(batch.End)
	}
	return ctx.Err()
}

// insertsFor returns a common table expression per table that a batch adds to.
// Each takes effect if "moved" has a row, and reads its rows from one JSON parameter.
func insertsFor(batch eventstore.Batch, schemaPrefix string, firstParameter int) (sql string, args []any, err error) {
	stored, err := events.DecodeAll(batch.Records)
	if err != nil {
		return "", nil, err
	}
	added := rowsByTable{}
	for _, event := range stored {
		added.project(event)
	}
	var inserts strings.Builder
	for _, name := range tables {
		if len(added[name]) == 0 {
			continue
		}
		rows, err := json.Marshal(added[name])
		if err != nil {
			return "", nil, err
		}
		fmt.Fprintf(&inserts, `, new_%[1]s as (insert into %[2]s%[1]s select r.* from moved, json_populate_recordset(null::%[2]s%[1]s, $%[3]d) r)`,
			name, schemaPrefix, firstParameter+len(args))
		args = append(args, rows)
	}
	return inserts.String(), args, nil
}
