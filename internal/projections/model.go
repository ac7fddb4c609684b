package projections

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/id"
)

// model is one read model: its tables and how events fill them. It has its own bookmark, in the table read_models.
type model struct {
	name   string
	tables []*table
	// project adds the rows that an event makes. Personal fields go in sealed, or as keyed hashes.
	project func(s events.Stored, into *rows)
	// opens, if set, picks the events that project gets, and gives it their personal fields. That costs a read of the vault.
	opens func(events.Event) bool
	// hashed says that its rows hold keyed hashes, so that new keys need new rows.
	hashed bool
	// effect, if set, is done for each event before the bookmark passes it. It must bear repeating.
	effect func(ctx context.Context, keys *vault.Vault, s events.Stored) error
	// newestRow, if set, is a query for the position that the model's long polls wait on.
	newestRow string
}

// models lists every read model. One that is added here creates its tables and catches up while the others serve.
var models = []*model{
	sessionsModel, adminActionsModel, idempotencyModel, sightingsModel, usersModel, numbersModel, erasuresModel,
	denialsModel, findingsModel, staffModel,
}

// Count is how many read models there are.
func Count() int { return len(models) }

// bookmark is how far a model has come, and under which generation of keys its hashes are. Only a rebuild changes that.
type bookmark struct {
	at  eventstore.Position
	key int
}

const selectBookmark = `select position, key from read_models where name = $1`

// table is one table of a read model. Rows are only inserted, unless it says otherwise.
type table struct {
	name string
	// row is a blank row, whose fields are the table's columns.
	row row
	// key lists the columns that tell its rows apart. They are its primary key, unless noPrimaryKey is set.
	key          string
	noPrimaryKey bool
	// indexes holds what follows "create index on TABLE" for each. They are unnamed, so that a rebuilt copy names them alike.
	indexes []string
	// storage, if set, follows the columns in "create table".
	storage string
	// ofUser, if set, is a condition for the rows that come from the stream of the user $1, and for no others.
	ofUser string
	// expired, if set, is a condition for the rows to delete whenever others were added.
	expired string
	// merge, if set, is the action for a row whose key is there already, and which it calls "old".
	merge string
	// values, if set, is what to select from a new row instead of its columns. %[1]s begins the names of other tables.
	values string
	// erasable says that a row is deleted when the person in its user_id is erased.
	erasable bool
}

// schema returns the statements that create the table.
func (t *table) schema() string {
	var parts []string
	for _, c := range t.columns() {
		parts = append(parts, c.definition)
	}
	if !t.noPrimaryKey {
		parts = append(parts, "primary key ("+t.key+")")
	}
	schema := fmt.Appendf(nil, "create table %s (%s) %s;", t.name, strings.Join(parts, ", "), t.storage)
	for _, index := range t.indexes {
		schema = fmt.Appendf(schema, "create index on %s %s;", t.name, index)
	}
	return string(schema)
}

func (t *table) prune() string { return fmt.Sprintf(`delete from %s where %s;`, t.name, t.expired) }

// row is a struct with one field for each column of a table.
type row interface{ table() *table }

// rows are waiting to be inserted.
type rows struct {
	byTable map[*table][]row
	// erased holds the people whom the same events erase.
	erased []id.User
	index  searchIndex
	// families holds the one row that each has among these.
	families map[id.Family]*familyRow
}

func (r *rows) add(added row) { r.byTable[added.table()] = append(r.byTable[added.table()], added) }

// openFor fills in the personal fields that any of the models needs, with one read of the vault.
func (m *ReadModels) openFor(ctx context.Context, models []*model, stored []events.Stored) error {
	return m.decoder.OpenSome(ctx, stored, func(event events.Event) bool {
		return slices.ContainsFunc(models, func(model *model) bool { return model.opens != nil && model.opens(event) })
	})
}

// rowsBetween returns a model's rows for the events after one position, up to and including another. Call openFor first.
func (m *ReadModels) rowsBetween(model *model, stored []events.Stored, after bookmark, until eventstore.Position) (*rows, error) {
	index, err := m.indexUnder(after.key)
	if err != nil {
		return nil, err
	}
	added := &rows{byTable: map[*table][]row{}, index: index, families: map[id.Family]*familyRow{}}
	for i := range stored {
		s := &stored[i]
		if !after.at.Before(s.Position) || until.Before(s.Position) || model.opens != nil && !model.opens(s.Event) {
			continue
		}
		model.project(*s, added)
		if _, erased := s.Event.(*events.UserErased); erased {
			added.erased = append(added.erased, s.Owner)
		}
	}
	return added, nil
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
