package projections

import (
	"context"
	"slices"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// Follow returns what follows a cursor, from the log itself. itemOf picks the events and makes their items.
// It is asked first while an event is sealed, and then again for those that it picked, opened.
func Follow[Item any](ctx context.Context, m *ReadModels, poll Poll, itemOf func(events.Stored) (Item, bool)) (FeedPage[Item], error) {
	page, p := FeedPage[Item]{Next: poll.After}, m.progress[sessionsModel]
	wanted := func(s events.Stored) bool { _, inFeed := itemOf(s); return inFeed }
	for {
		head, err := m.store.Head(ctx)
		if err != nil {
			return page, err
		}
		if err := m.eventInLog().check(ctx, page.Next); err != nil {
			return page, err
		}
		var stored []events.Stored
		if page.Next.Position.Before(head) {
			if stored, page.Next, err = m.eventsAfter(ctx, page.Next, poll.Limit, wanted); err != nil {
				return page, err
			}
		}
		for _, s := range stored {
			item, _ := itemOf(s)
			page.Items = append(page.Items, item)
		}
		if page.HasMore = page.Next.Position.Before(head); page.HasMore || len(page.Items) > 0 {
			return page, nil
		}
		if _, news := p.await(poll.Wait, &p.bookmark, page.Next.Position.Before); !news || poll.Wait.Err() != nil {
			return page, nil
		}
	}
}

func (m *ReadModels) eventsAfter(
	ctx context.Context, after Cursor, limit int, wanted func(events.Stored) bool,
) (stored []events.Stored, next Cursor, err error) {
	batch, err := m.store.ReadAll(ctx, after.Position)
	if err != nil {
		return nil, after, err
	}
	if stored, err = m.decode(ctx, batch.Records); err != nil {
		return nil, after, err
	}
	if stored = slices.DeleteFunc(stored, func(s events.Stored) bool { return !wanted(s) }); len(stored) > limit {
		stored, batch.End = stored[:limit], stored[limit-1].Position
	}
	if err := m.decoder.Open(ctx, stored); err != nil {
		return nil, after, err
	}
	if i := slices.IndexFunc(batch.Records, func(r eventstore.Record) bool { return r.Position == batch.End }); i >= 0 {
		return stored, Cursor{Position: batch.End, Event: batch.Records[i].ID}, nil
	}
	next, err = m.eventInLog().cursor(ctx, batch.End)
	return stored, next, err
}
