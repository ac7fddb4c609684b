package events

import (
	"context"
	"fmt"
	"iter"

	"pin.internal/identity/internal/eventstore"
)

// Damage is an event that cannot be trusted, or does not open.
type Damage struct {
	eventstore.Place
	Problem string
	// Foreign says that nothing about the event is this service's, as when another one shares the store.
	Foreign bool
}

// Unopened is the damage of an authentic event whose personal fields the owner's key does not open.
func Unopened(at eventstore.Place) Damage {
	return Damage{Place: at, Problem: fmt.Sprintf("the user's key does not open event %d of %s", at.Revision, at.Stream)}
}

// Step is one record of a stream, checked, decoded and opened.
type Step struct {
	// Stored has no Event if an edit has made it unreadable.
	Stored
	Record eventstore.Record
	// Authentic says that the service wrote it here. Damage is set if it did not, or if the event does not open.
	Authentic bool
	Damage    *Damage
}

// Read is the one way to take the next record of a stream. It fails only if it cannot tell whether the
// record is authentic, or on an authentic one that this release cannot read, which could be a revocation.
func (c Chain) Read(tip Tip, record eventstore.Record, keys Keys) (s Step, err error) {
	if s.Damage, err = c.Check(tip, record); err != nil {
		return s, err
	}
	s.Record, s.Authentic = record, s.Damage == nil
	if s.Stored, err = Decode(record); err != nil && s.Authentic {
		return s, err
	}
	if s.Place = record.Place(); err == nil && s.Open(keys) != nil && s.Authentic {
		s.Damage = new(Unopened(s.Place))
	}
	return s, nil
}

// Walk reads a stream from a tip on.
func (c Chain) Walk(ctx context.Context, store eventstore.Store, tip Tip, keys Keys) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		for record, err := range store.Read(ctx, tip.Stream, tip.Length) {
			var s Step
			if err == nil {
				s, err = c.Read(tip, record, keys)
			}
			if tip = TipAt(record); !yield(s, err) || err != nil {
				return
			}
		}
	}
}
