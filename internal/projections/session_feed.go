package projections

import (
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// SessionFeed returns the sign-ins, rotations and revocations that follow a cursor, from the log itself.
func (m *ReadModels) SessionFeed(ctx context.Context, poll Poll) (FeedPage[events.Stored], error) {
	page := FeedPage[events.Stored]{Next: poll.After}
	for {
		head, err := m.store.Head(ctx)
		if err != nil {
			return page, err
		}
		if head.Before(page.Next.Position) {
			return page, ErrBadCursor
		}
		for batch, err := range eventstore.Between(ctx, m.store, page.Next.Position, head) {
			if err != nil {
				return page, err
			}
			if page.Items, page.Next.Position, err = sessionEventsOf(batch, poll.Limit); err != nil {
				return page, err
			}
			page.HasMore = page.Next.Position.Before(head)
			if len(page.Items) > 0 || page.HasMore {
				return page, m.vault.Open(ctx, page.Items)
			}
		}
		_, news := m.progress.await(poll.Wait, &m.progress.checkpoint, page.Next.Position.Before)
		if !news || poll.Wait.Err() != nil {
			return page, nil
		}
	}
}

func sessionEventsOf(batch eventstore.Batch, limit int) (picked []events.Stored, end eventstore.Position, err error) {
	picked, err = events.DecodeWanted(batch.Records, func(event events.Event) bool {
		switch event.(type) {
		case *events.UserSignedIn, *events.SessionRotated, *events.SessionRevoked:
			return true
		}
		return false
	})
	if len(picked) > limit {
		return picked[:limit], picked[limit-1].Position, nil
	}
	return picked, batch.End, err
}
