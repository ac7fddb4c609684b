package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/casefile"
)

// rememberedStreams spares the store a look-up for most events of busy streams.
const rememberedStreams = 50_000

type streamEnd struct {
	events.Tip
	position eventstore.Position
}

// chainCheck proves each event by the one before it in its stream.
type chainCheck struct {
	*Ledger
	report *casefile.Report
	ends   map[string]streamEnd
}

// check returns the authentic events.
func (c *chainCheck) check(ctx context.Context, records []eventstore.Record) (authentic []events.Stored, _ error) {
	if len(c.ends) > rememberedStreams {
		clear(c.ends)
	}
	previous, err := c.previous(ctx, records)
	if err != nil {
		return nil, err
	}
	var damaged []damage.Finding
	for i, record := range records {
		if record.Revision == 0 {
			c.report.Streams++
		}
		_, err := c.Chain.Follow(previous[i].Tip, record)
		switch {
		case errors.Is(err, events.ErrBrokenChain):
			c.report.AddFirst(record, err.Error())
			damaged = append(damaged, damage.Finding{Place: record.Place(), Problem: err.Error(), Foreign: events.IsForeign(record)})
			continue
		case err != nil:
			return nil, err
		case !previous[i].position.Before(record.Position):
			c.report.AddFirst(record, fmt.Sprintf("event %d of %s was moved before an earlier one", record.Revision, record.Stream))
		}
		stored, err := events.Decode(record)
		if err != nil {
			return nil, err
		}
		authentic = append(authentic, stored)
	}
	c.Damage.Report(ctx, damaged...)
	return authentic, nil
}

// previous returns the end of each record's stream before it. Where an event is missing, that end is one too short.
func (c *chainCheck) previous(ctx context.Context, records []eventstore.Record) ([]streamEnd, error) {
	ends, wanted := make([]streamEnd, len(records)), map[eventstore.Place]int{}
	for i, record := range records {
		ends[i].Tip = events.Tip{Stream: record.Stream, Length: max(record.Revision, 1) - 1}
		if known := c.ends[record.Stream]; record.Revision > 0 && known.Length == record.Revision {
			ends[i] = known
		} else if record.Previous != nil {
			ends[i].Length, ends[i].Hash = record.Revision, record.Previous
		} else if record.Revision > 0 {
			wanted[record.Place().Before()] = i
		}
		c.ends[record.Stream] = streamEnd{events.TipAt(record), record.Position}
	}
	if len(wanted) == 0 {
		return ends, nil
	}
	found, err := c.Store.Fetch(ctx, slices.Collect(maps.Keys(wanted)))
	for place, record := range found {
		ends[wanted[place]] = streamEnd{events.TipAt(record), record.Position}
	}
	return ends, err
}
