package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/sealedrows"
	"pin.internal/identity/internal/platform/fault"
)

// ErrDamagedReceiver means that a webhook or a stream gets nothing.
var ErrDamagedReceiver = errors.New("its row was not written by this service: remove it, and add it again")

// Receivers is the register of webhooks and streams, with the queue of every receiver. Nothing is cached.
type Receivers struct {
	Queue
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

// load fails with fault.NotFound for an unknown name.
func (r Receivers) load(ctx context.Context, name string) (receiverRow, error) {
	switch found, err := r.table().Load(ctx, `id = $1`, name); {
	case err != nil || len(found) == 0:
		return receiverRow{}, cmp.Or[error](err, fault.NotFound)
	case found[0].Damaged:
		return receiverRow{}, fmt.Errorf("%s: %w", name, ErrDamagedReceiver)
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

// address returns the letters of some events to every receiver but the topics.
func (r Receivers) address(ctx context.Context, stored []events.Stored) (letters addressed, _ error) {
	all, err := r.named(ctx, "")
	for _, s := range stored {
		for _, to := range all {
			letters.add(to.receiver(), s)
		}
		if app, isApps := appOf(s); isApps {
			letters.add(app, s)
		} else if due, ok := s.Event.(*events.MessageDue); ok {
			letters.add(owners{due.Channel}, s)
		}
	}
	return letters, err
}

// find fails with fault.NotFound if no receiver has a name.
func (f *forwarding) find(ctx context.Context, name string) (receiver, error) {
	if named, isTopic := strings.CutPrefix(name, topicNames); isTopic && f.topics[named] != nil {
		return f.topics[named], nil
	}
	if app, isApp := strings.CutPrefix(name, appNames); isApp {
		return f.Receivers.backChannelOf(ctx, app)
	}
	if channel, isOwners := strings.CutPrefix(name, ownerNames); isOwners {
		return owners{events.Channel(channel)}, nil
	}
	row, err := f.Receivers.load(ctx, name)
	return row.Value.receiver(), err
}

func (r Receivers) remove(ctx context.Context, name string) error {
	removed, err := r.DB.Exec(ctx, `with waiting as (delete from deliveries where receiver = $1),
		counts as (delete from given_up where receiver = $1) delete from receivers where id = $1`, name)
	if err == nil && removed.RowsAffected() == 0 {
		return fault.NotFound
	}
	return err
}

// retryNow is for a receiver that has changed. A Retry-After was the old endpoint's.
func (r Receivers) retryNow(ctx context.Context, name string) error {
	_, err := r.DB.Exec(ctx, `update deliveries set retry_at = now()
		where receiver = $1 and not held and failures > 0 and retry_at > now()`, name)
	return err
}
