package subscription

import (
	"context"
	"slices"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/id"
)

// Decoder is how a reader turns records into events. It lets only authentic ones through.
type Decoder struct {
	checker *damage.Checker
	vault   *vault.Vault
}

// NewDecoder returns a Decoder that reports what it passes over.
func NewDecoder(checker *damage.Checker, vault *vault.Vault) *Decoder {
	return &Decoder{checker, vault}
}

// Decode returns the authentic events whose type is wanted, which is asked of a blank event. Their personal
// fields stay sealed. It fails on an authentic event that this release cannot read, which could be a revocation.
func (d *Decoder) Decode(ctx context.Context, records []eventstore.Record, wanted func(events.Event) bool) ([]events.Stored, error) {
	records = slices.DeleteFunc(slices.Clone(records), func(record eventstore.Record) bool {
		_, ours := events.StreamOwner(record.Stream)
		blank, known := events.Blank(record)
		return !ours || known && !wanted(blank)
	})
	links, err := d.checker.Check(ctx, records)
	if err != nil {
		return nil, err
	}
	return damage.Authentic(records, links)
}

// Open fills in the personal fields of events. Those of erased people stay blank.
// So do those that the person's key does not open, and their events are reported as damage.
func (d *Decoder) Open(ctx context.Context, stored []events.Stored) error {
	return d.OpenSome(ctx, stored, func(events.Event) bool { return true })
}

// OpenSome is Open for the events that are wanted.
func (d *Decoder) OpenSome(ctx context.Context, stored []events.Stored, wanted func(events.Event) bool) error {
	var (
		sealed []*events.Stored
		people []id.User
	)
	for i, s := range stored {
		if wanted(s.Event) && s.HasSealed() {
			sealed, people = append(sealed, &stored[i]), append(people, s.Person())
		}
	}
	keys, err := d.vault.Keys(ctx, people)
	if err != nil {
		return err
	}
	for i, s := range sealed {
		if s.Open(events.KeysAbout(people[i], keys[people[i]], d.vault.ServiceKey())) != nil {
			d.checker.Report(ctx, events.Unopened(s.Place))
		}
	}
	return nil
}
