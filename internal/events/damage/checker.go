package damage

import (
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// Checker is for whoever reads many streams at once. An event's hash covers the hash before it, so the
// record before it is enough to prove that the service wrote it. The events after a bad one therefore still count.
type Checker struct {
	*Register
	store eventstore.Store
	chain events.Chain
	ends  recentEnds
}

// End is where a stream stood before a record. Position is zero if the record before was not seen.
type End struct {
	events.Tip
	Position eventstore.Position
}

// Link is the verdict on one record.
type Link struct {
	Previous End
	Damage   *events.Damage
}

// NewChecker returns one that reports what it finds to the register.
func NewChecker(store eventstore.Store, chain events.Chain, register *Register) *Checker {
	return &Checker{Register: register, store: store, chain: chain}
}

// Check returns a link for each record. It asks the store only about those that it cannot prove from memory.
func (c *Checker) Check(ctx context.Context, records []eventstore.Record) (links []Link, err error) {
	links = make([]Link, len(records))
	var doubted []eventstore.Place
	for i, record := range records {
		links[i].Previous = c.remembered(record)
		if links[i].Damage, err = c.chain.Check(links[i].Previous.Tip, record); err != nil {
			return nil, err
		}
		if links[i].Damage != nil && record.Revision > 0 {
			doubted = append(doubted, record.Place().Before())
		}
		c.ends.set(record.Stream, End{events.TipAt(record), record.Position})
	}
	var earlier map[eventstore.Place]eventstore.Record
	if doubted != nil {
		if earlier, err = c.store.Fetch(ctx, doubted); err != nil {
			return nil, err
		}
	}
	var found []events.Damage
	for i, record := range records {
		if previous, there := earlier[record.Place().Before()]; there && links[i].Damage != nil {
			links[i].Previous = End{events.TipAt(previous), previous.Position}
			if links[i].Damage, err = c.chain.Check(links[i].Previous.Tip, record); err != nil {
				return nil, err
			}
		}
		if links[i].Damage != nil {
			found = append(found, *links[i].Damage)
		}
	}
	c.Report(ctx, found...)
	return links, nil
}

// remembered returns an end that is one too short if it knows none, so that the event before counts as missing.
func (c *Checker) remembered(record eventstore.Record) End {
	switch known := c.ends.get(record.Stream); {
	case record.Revision > 0 && known.Length == record.Revision:
		return known
	case record.Previous != nil:
		return End{Tip: events.Tip{Stream: record.Stream, Length: record.Revision, Hash: record.Previous}}
	}
	return End{Tip: events.Tip{Stream: record.Stream, Length: max(record.Revision, 1) - 1}}
}

// Authentic decodes the records whose links hold.
func Authentic(records []eventstore.Record, links []Link) ([]events.Stored, error) {
	decoded := make([]events.Stored, 0, len(records))
	for i, record := range records {
		if links[i].Damage == nil {
			stored, err := events.Decode(record)
			if err != nil {
				return nil, err
			}
			decoded = append(decoded, stored)
		}
	}
	return decoded, nil
}
