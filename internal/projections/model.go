package projections

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/vault"
)

// model is one read model: its tables and how events fill them. It has its own checkpoint, in the table read_models.
type model struct {
	name   string
	tables []*table
	// project adds the rows that an event makes. It needs no key, since personal fields go in sealed.
	project func(s events.Stored, into rows)
	// effect, if set, is done for each event before the checkpoint passes it. It must bear repeating.
	effect func(ctx context.Context, keys *vault.Vault, s events.Stored) error
	// newestRow, if set, is a query for the position that the model's long polls wait on.
	newestRow string
}

// models lists every read model. One that is added here creates its tables and catches up while the others serve.
var models = []*model{sessionsModel, adminActionsModel, idempotencyModel, erasuresModel}

// table is one table of a read model. Rows are only ever inserted, and perhaps pruned.
type table struct {
	name string
	// schema creates it. Indexes are unnamed, so that a rebuilt copy names them alike.
	schema string
	// key lists the columns that tell its rows apart.
	key string
	// ofUser, if set, is a condition for the rows that come from the stream of the user $1, and for no others.
	ofUser string
	// expired, if set, is a condition for the rows to delete whenever others were added.
	expired string
}

func (t *table) prune() string { return fmt.Sprintf(`delete from %s where %s;`, t.name, t.expired) }

// row is a struct whose JSON keys are a table's columns.
type row interface{ table() *table }

// rows are waiting to be inserted.
type rows map[*table][]row

func (r rows) add(added row) { r[added.table()] = append(r[added.table()], added) }

// rowsAfter returns the rows of those events that follow a checkpoint.
func (m *model) rowsAfter(checkpoint eventstore.Position, stored []events.Stored) rows {
	added := rows{}
	for _, s := range stored {
		if checkpoint.Before(s.Position) {
			m.project(s, added)
		}
	}
	return added
}

func (m *model) takeEffect(ctx context.Context, keys *vault.Vault, stored []events.Stored) error {
	if m.effect == nil {
		return nil
	}
	for _, s := range stored {
		if err := m.effect(ctx, keys, s); err != nil {
			return err
		}
	}
	return nil
}

// statement is several writes that run as one, so that they are atomic and a replica that freezes holds no lock.
type statement struct {
	steps []string
	args  []any
}

func (s *statement) bind(value any) string {
	s.args = append(s.args, value)
	return fmt.Sprint("$", len(s.args))
}

// insert adds a model's rows to its tables if an SQL condition holds. prefix picks copies of the tables.
// A row that is there already stays, so that a log which repeats itself cannot stop the model.
func (s *statement) insert(m *model, added rows, prefix, condition string) error {
	for _, t := range m.tables {
		if len(added[t]) == 0 {
			continue
		}
		encoded, err := json.Marshal(added[t])
		if err != nil {
			return err
		}
		s.steps = append(s.steps, fmt.Sprintf(`new_%[1]s as (insert into %[2]s%[1]s
			select * from json_populate_recordset(null::%[2]s%[1]s, %[3]s) where %[4]s on conflict do nothing)`,
			t.name, prefix, s.bind(encoded), condition))
	}
	return nil
}

func (s *statement) then(query string) string {
	return "with " + strings.Join(s.steps, ", ") + " " + query
}

// bytea marshals as Postgres spells bytes.
type bytea []byte

func (b bytea) MarshalText() ([]byte, error) { return hex.AppendEncode([]byte(`\x`), b), nil }
