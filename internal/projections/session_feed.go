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
			if page.HasMore = page.Next.Position.Before(head); len(page.Items) > 0 || page.HasMore {
				return page, m.vault.Open(ctx, page.Items)
			}
		}
		if _, news := m.progress.await(poll.Patience, &m.progress.checkpoint, page.Next.Position.Before); !news || poll.Patience.Err() != nil {
			return page, nil
		}
	}
}

func sessionEventsOf(batch eventstore.Batch, limit int) (picked []events.Stored, end eventstore.Position, err error) {
	stored, err := events.DecodeAll(batch.Records)
	for _, s := range stored {
		switch s.Event.(type) {
		case *events.UserSignedIn, *events.SessionRotated, *events.SessionRevoked:
			if picked = append(picked, s); len(picked) == limit {
				return picked, s.Position, nil
			}
		}
	}
	return picked, batch.End, err
}
