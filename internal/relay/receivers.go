package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/sealedrows"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// A receiver's name starts with its kind.
const webhookNames, streamNames, appNames, ownerNames = "webhook/", "stream/", "app/", "owners/"

var errDamagedReceiver = errors.New("its row was not written by this service: remove it, and add it again")

// receiver hears of events: a Webhook, a Stream of signals, an app's back channel, or the accounts' owners.
type receiver interface {
	name() string
	// lettersOf returns what it is to hear of an event.
	lettersOf(events.Stored) []letter
	// probe returns a letter that only tries the way to it.
	probe(_ id.Event, state string) letter
	// pushURL is empty while nothing may be posted to it.
	pushURL() string
}

// letter is one message to one receiver. It is written anew for each try, so its signature is fresh and an erased name stays out.
type letter struct {
	// id is the same on every try.
	id    id.Event
	write func(context.Context, Relay) (body []byte, _ http.Header, _ error)
	// send stands in for write in a letter that does not go by HTTP. It returns nil once no further try is of use.
	send func(context.Context, Relay) *failure
	// patience, if set, is for how long it is worth trying.
	patience time.Duration
}

// Receivers is the register of webhooks and streams, with all that waits for them and for apps. Nothing is cached.
type Receivers struct {
	DB      *database.DB
	Keys    *keyring.Keyring
	Clients clients.Register
	Now     func() time.Time
}

// registered is one of the two.
type registered struct {
	Webhook *Webhook `json:"webhook,omitempty"`
	Stream  *Stream  `json:"stream,omitempty"`
}

type receiverRow = sealedrows.Row[registered]

func (r registered) receiver() receiver {
	if r.Webhook != nil {
		return r.Webhook
	}
	return r.Stream
}

func (r Receivers) table() sealedrows.Table[registered] {
	return sealedrows.Table[registered]{DB: r.DB, Keys: r.Keys, Name: "receivers", Label: "receiver/"}
}

func (r Receivers) underNewest(row receiverRow) receiverRow {
	row.Under = r.table().Newest()
	return row
}

// Rewrap puts every receiver under the newest generation of keys.
func (r Receivers) Rewrap(ctx context.Context) error { return r.table().Rewrap(ctx, r.underNewest) }

func (r Receivers) insert(ctx context.Context, added registered) (inserted bool, _ error) {
	return r.table().Insert(ctx, r.underNewest(receiverRow{ID: added.receiver().name(), Value: added}))
}

// load fails with fault.NotFound for an unknown name.
func (r Receivers) load(ctx context.Context, name string) (receiverRow, error) {
	switch found, err := r.table().Load(ctx, `id = $1`, name); {
	case err != nil || len(found) == 0:
		return receiverRow{}, cmp.Or[error](err, fault.NotFound)
	case found[0].Damaged:
		return receiverRow{}, fmt.Errorf("%s: %w", name, errDamagedReceiver)
	default:
		return found[0], nil
	}
}

// named returns the receivers whose names start with a prefix. Behind reports the damaged ones.
func (r Receivers) named(ctx context.Context, prefix string) (all []registered, _ error) {
	rows, err := r.table().Load(ctx, `starts_with(id, $1)`, prefix)
	for _, row := range rows {
		if !row.Damaged {
			all = append(all, row.Value)
		}
	}
	return all, err
}

func (r Receivers) find(ctx context.Context, name string) (receiver, error) {
	if app, isApp := strings.CutPrefix(name, appNames); isApp {
		return r.backChannelOf(ctx, app)
	}
	if channel, isOwners := strings.CutPrefix(name, ownerNames); isOwners {
		return owners{events.Channel(channel)}, nil
	}
	row, err := r.load(ctx, name)
	return row.Value.receiver(), err
}

func (r Receivers) remove(ctx context.Context, name string) error {
	removed, err := r.DB.Exec(ctx, `with waiting as (delete from deliveries where receiver = $1) delete from receivers where id = $1`, name)
	if err == nil && removed.RowsAffected() == 0 {
		return fault.NotFound
	}
	return err
}
