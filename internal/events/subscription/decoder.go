package subscription

import (
	"context"
	"errors"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/cache"
)

// cachedTips spares the store a look-up for streams that were read lately.
const cachedTips = 20_000

// Decoder is how a reader turns records into events. It lets only authentic ones through.
//
// An event's hash covers the hash before it, so the record before it is enough to prove
// that the service wrote it. A stream's events after a bad one therefore still count.
type Decoder struct {
	store  eventstore.Store
	chain  events.Chain
	vault  *vault.Vault
	damage *damage.Register
	tips   cache.Cache[string, events.Tip]
}

// NewDecoder returns a Decoder that reports what it passes over.
func NewDecoder(store eventstore.Store, chain events.Chain, vault *vault.Vault, register *damage.Register) *Decoder {
	return &Decoder{store, chain, vault, register, cache.New[string, events.Tip](cachedTips, cache.Forever)}
}

// Decode returns the authentic events whose type is wanted, which is asked of a blank event. Their personal
// fields stay sealed. It fails on an authentic event that this release cannot read, which could be a revocation.
func (d *Decoder) Decode(ctx context.Context, records []eventstore.Record, wanted func(events.Event) bool) ([]events.Stored, error) {
	candidates, proven := d.proveFromMemory(records, wanted)
	previous, err := d.fetchPrevious(ctx, candidates, proven)
	if err != nil {
		return nil, err
	}
	var (
		decoded  []events.Stored
		findings []damage.Finding
	)
	defer func() { d.damage.Report(ctx, findings...) }()
	for i, record := range candidates {
		if !proven[i] {
			if _, err := d.chain.Follow(previous(record), record); errors.Is(err, events.ErrBrokenChain) {
				findings = append(findings, damage.Finding{Place: record.Place(), Problem: err.Error(), Foreign: events.IsForeign(record)})
				continue
			} else if err != nil {
				return nil, err
			}
		}
		stored, err := events.Decode(record)
		if err != nil {
			return nil, err
		}
		decoded = append(decoded, stored)
	}
	return decoded, nil
}

// Open fills in personal fields. One that does not open stays blank, and is reported.
func (d *Decoder) Open(ctx context.Context, stored []events.Stored) error {
	unopened, err := d.vault.Open(ctx, stored)
	for _, s := range unopened {
		d.damage.Report(ctx, damage.Unopened(s.Place))
	}
	return err
}

// proveFromMemory picks the records to decode, and says which of them follow a tip that it remembers.
func (d *Decoder) proveFromMemory(
	records []eventstore.Record, wanted func(events.Event) bool,
) (candidates []eventstore.Record, proven []bool) {
	for _, record := range records {
		blank, known := events.Blank(record)
		if _, ours := events.StreamOwner(record.Stream); !ours || known && !wanted(blank) {
			continue
		}
		tip, _ := d.tips.Get(record.Stream)
		if record.Revision == 0 || tip.Stream == "" {
			tip = events.Tip{Stream: record.Stream}
		}
		if record.Previous != nil {
			tip.Length, tip.Hash = record.Revision, record.Previous
		}
		_, err := d.chain.Follow(tip, record)
		candidates, proven = append(candidates, record), append(proven, err == nil)
		d.tips.Set(record.Stream, events.TipAt(record))
	}
	return candidates, proven
}

// fetchPrevious returns a function that gives the tip before a record which is not yet proven.
func (d *Decoder) fetchPrevious(
	ctx context.Context, records []eventstore.Record, proven []bool,
) (previous func(eventstore.Record) events.Tip, err error) {
	var (
		places []eventstore.Place
		found  map[eventstore.Place]eventstore.Record
	)
	for i, record := range records {
		if !proven[i] && record.Revision > 0 {
			places = append(places, record.Place().Before())
		}
	}
	if len(places) > 0 {
		found, err = d.store.Fetch(ctx, places)
	}
	return func(record eventstore.Record) events.Tip {
		if earlier, there := found[record.Place().Before()]; there {
			return events.TipAt(earlier)
		}
		return events.Tip{Stream: record.Stream, Length: max(record.Revision, 1) - 1}
	}, err
}
