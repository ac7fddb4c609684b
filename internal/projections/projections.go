// Package projections builds the read models from the log, and answers queries from them.
//
// Each read model has its own tables and its own bookmark, so one that is new or
// broken delays only its own queries. model.go says what a read model is made of.
package projections

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/singleflight"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/geo"
	"pin.internal/identity/internal/platform/id"
)

// ReadModels is the read side. Its queries see every write that was acknowledged before them.
type ReadModels struct {
	// Atlas, if it is set before they are used, says where the source of a finding is.
	Atlas geo.Atlas

	db *database.DB
	// store is the whole log, and live the part that is not archived.
	store, live eventstore.Store
	vault       *vault.Vault
	decoder     *subscription.Decoder
	keys        *keyring.Keyring
	now         func() time.Time

	models   []*model
	progress map[*model]*progress
	// queries holds each model's share of the connections, which is all that a lock on its tables can tie up.
	queries map[*model]*database.DB
	// feed is apart from the models' own connections, so that no investigator's query holds up a gateway.
	feed      *database.DB
	feedPages singleflight.Group
}

// New returns the read models in a migrated database.
func New(
	db *database.DB, store, live eventstore.Store, vault *vault.Vault, decoder *subscription.Decoder, keys *keyring.Keyring,
	now func() time.Time,
) *ReadModels {
	m := &ReadModels{db: db, store: store, live: live, vault: vault, decoder: decoder, keys: keys, now: now,
		progress: map[*model]*progress{}, queries: map[*model]*database.DB{}, feed: db.Share(1)}
	for _, model := range models {
		m.add(model)
	}
	return m
}

func (m *ReadModels) add(model *model) {
	m.models = append(m.models, model)
	m.queries[model] = m.db.Share(2)
	m.progress[model] = &progress{db: m.db, model: model, hints: make(chan struct{}, 1)}
}

// Names lists the read models.
func (m *ReadModels) Names() []string { return namesOf(m.models) }

func namesOf(models []*model) (names []string) {
	for _, model := range models {
		names = append(names, model.name)
	}
	return names
}

// Bookmark returns how far a read model has come. One that has not begun is at the start.
func (m *ReadModels) Bookmark(ctx context.Context, name string) (at eventstore.Position, err error) {
	err = m.db.QueryRow(ctx, `select coalesce((select position from read_models where name = $1), $2)`, name, at).Scan(&at)
	return at, err
}

// FurthestBookmark returns how far the foremost read model has come.
func (m *ReadModels) FurthestBookmark(ctx context.Context) (at eventstore.Position, err error) {
	err = m.db.QueryRow(ctx, `select coalesce((select position from read_models where name = any($1) order by position desc limit 1), $2)`,
		m.Names(), at).Scan(&at)
	return at, err
}

// Lag returns the age of the oldest event that a read model has yet to take in.
func (m *ReadModels) Lag(ctx context.Context, name string) (time.Duration, error) {
	at, err := m.Bookmark(ctx, name)
	if err != nil {
		return 0, err
	}
	return subscription.Lag(ctx, m.store, at, m.now())
}

func (m *ReadModels) decode(ctx context.Context, records []eventstore.Record) ([]events.Stored, error) {
	return m.decoder.Decode(ctx, records, func(events.Event) bool { return true })
}

// open is decode with the personal fields filled in.
func (m *ReadModels) open(ctx context.Context, records []eventstore.Record) ([]events.Stored, error) {
	stored, err := m.decode(ctx, records)
	if err != nil {
		return nil, err
	}
	return stored, m.decoder.Open(ctx, stored)
}

// eachBatch shows visit the authentic events after one position, up to and including another: one user's, or all for the zero id.
func (m *ReadModels) eachBatch(
	ctx context.Context, owner id.User, after, until eventstore.Position, visit func(_ []events.Stored, end eventstore.Position) error,
) error {
	for batch, err := range eventstore.Between(ctx, m.store, after, until) {
		if err != nil {
			return err
		}
		stored, err := m.decode(ctx, slices.DeleteFunc(batch.Records, func(r eventstore.Record) bool {
			return !owner.IsZero() && r.Stream != events.UserStream(owner)
		}))
		if err == nil {
			err = visit(stored, batch.End)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eventsAt returns the events that rows point to, opened. One that is no longer authentic is left out.
func (m *ReadModels) eventsAt(ctx context.Context, positions []eventstore.Position) (map[eventstore.Position]events.Stored, error) {
	records, err := m.store.FetchAt(ctx, positions)
	if err != nil {
		return nil, err
	}
	stored, err := m.open(ctx, records)
	found := map[eventstore.Position]events.Stored{}
	for _, s := range stored {
		found[s.Position] = s
	}
	return found, err
}
