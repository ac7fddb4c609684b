package relay

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

const archiveTime = 10 * time.Second

// due returns a receiver's next turns, with all their letters that need no archive.
func (o Outbox) due(ctx context.Context, to receiver, free room) ([]*turn, error) {
	turns, err := o.Receivers.next(ctx, to.name(), free)
	if err != nil {
		return nil, err
	}
	var all []*delivery
	for _, t := range turns {
		all = append(all, t.left...)
	}
	return turns, o.load(ctx, o.Live, to, all)
}

// load gives each delivery its letter, or marks it for a second load from the archive. One whose event is not authentic gets none.
func (o Outbox) load(ctx context.Context, from eventstore.Store, to receiver, all []*delivery) error {
	var places []eventstore.Place
	for _, d := range all {
		if taker, is := to.(eventless); d.Probe == nil {
			places = append(places, d.Place, d.before())
		} else if is {
			d.letter = taker.withoutEvent(d.ID, *d.Probe)
			d.letter.patience = cmp.Or(d.letter.patience, probePatience)
		}
	}
	if places == nil {
		return nil
	}
	records, err := from.Fetch(ctx, places)
	if err != nil {
		return err
	}
	readable := map[eventstore.Place]eventstore.Record{}
	for _, d := range all {
		record, found := records[d.Place]
		_, isProvable := records[d.before()]
		if d.archived = d.Probe == nil && !d.archived && (!found || !isProvable); found && !d.archived {
			readable[d.Place] = record
		}
	}
	stored, err := o.Decoder.Decode(ctx, slices.Collect(maps.Values(readable)), func(events.Event) bool { return true })
	if err == nil && holdsPersonalData(to) {
		err = o.Decoder.Open(ctx, stored)
	}
	if err != nil {
		return err
	}
	letters := map[id.Event]letter{}
	for _, s := range stored {
		for _, l := range to.lettersOf(s) {
			if letters[l.id] = l; l.amends != nil {
				letters[l.amends.id] = *l.amends
			}
		}
	}
	for _, d := range all {
		if d.Probe == nil {
			d.letter = letters[d.ID]
		}
	}
	return nil
}

// before is the place of the event that proves a delivery's own.
func (d *delivery) before() eventstore.Place {
	if d.Revision == 0 {
		return d.Place
	}
	return d.Before()
}

// loadArchived is apart from load, so that an archive which is away delays only the letters that need it.
func (o Outbox) loadArchived(ctx context.Context, to receiver, archived []*delivery) {
	ctx, cancel := context.WithTimeout(ctx, archiveTime)
	defer cancel()
	if err := o.load(ctx, o.Store, to, archived); err != nil {
		for _, d := range archived {
			d.unreadable = passing(NoArchive, "its oldest messages wait for the archive: "+err.Error())
		}
	}
}

func archivedOf(all []*delivery) []*delivery {
	return slices.DeleteFunc(slices.Clone(all), func(d *delivery) bool { return !d.archived })
}

func holdsPersonalData(to receiver) bool {
	switch to.(type) {
	case *Stream, backChannel:
		return false
	}
	return true
}
