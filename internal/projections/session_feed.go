package projections

import (
	"context"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
)

// SessionChange is what happened to a session.
type SessionChange string

// The changes that the session feed reports.
const (
	SessionStarted SessionChange = "started"
	SessionRotated SessionChange = "rotated"
	SessionRevoked SessionChange = "revoked"
)

// SessionEvent is an item of the session feed. A field that does not apply to the change is zero.
type SessionEvent struct {
	events.Stored
	Change    SessionChange
	SessionID id.Session
	ExpiresAt time.Time
	Method    events.Method
	Platform  events.Platform
	Device    events.Device
	Reason    events.Reason
}

func sessionEventOf(s events.Stored) (item SessionEvent, inFeed bool) {
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		item = SessionEvent{
			Change: SessionStarted, SessionID: e.SessionID, ExpiresAt: e.ExpiresAt, Method: e.Method, Platform: e.Platform,
			Device: e.Device.Value,
		}
	case *events.SessionRotated:
		item = SessionEvent{Change: SessionRotated, SessionID: e.SessionID, ExpiresAt: e.ExpiresAt, Device: e.Device.Value}
	case *events.SessionRevoked:
		item = SessionEvent{Change: SessionRevoked, SessionID: e.SessionID, Reason: e.Reason}
	case *events.UserRegistered, *events.UserRenamed, *events.EmailChanged, *events.UserStatusChanged, *events.UserErased,
		*events.CredentialSet, *events.TwoFactorSet, *events.SecurityReset, *events.CodeRequested, *events.CodeNotSent,
		*events.SignInFailed, *events.UserLockedOut, *events.AdminActed, *events.AdminAccessed:
		return item, false
	}
	item.Stored = s
	return item, true
}

// SessionFeed returns the sign-ins, rotations and revocations that follow a cursor, from the log itself.
func (m *ReadModels) SessionFeed(ctx context.Context, poll Poll) (FeedPage[SessionEvent], error) {
	page, p := FeedPage[SessionEvent]{Next: poll.After}, m.progress[sessionsModel]
	for {
		head, err := m.store.Head(ctx)
		if err != nil {
			return page, err
		}
		if err := eventAt(m.store.IDAt).check(ctx, page.Next); err != nil {
			return page, err
		}
		if page.Next.Position.Before(head) {
			if page.Items, page.Next, err = m.sessionEventsAfter(ctx, page.Next, poll.Limit); err != nil {
				return page, err
			}
		}
		if page.HasMore = page.Next.Position.Before(head); page.HasMore || len(page.Items) > 0 {
			return page, nil
		}
		if _, news := p.await(poll.Wait, &p.checkpoint, page.Next.Position.Before); !news || poll.Wait.Err() != nil {
			return page, nil
		}
	}
}

func (m *ReadModels) sessionEventsAfter(
	ctx context.Context, after Cursor, limit int,
) (items []SessionEvent, next Cursor, err error) {
	batch, err := m.store.ReadAll(ctx, after.Position)
	if err != nil {
		return nil, after, err
	}
	stored, err := m.decode(ctx, batch.Records)
	if err != nil {
		return nil, after, err
	}
	stored = slices.DeleteFunc(stored, func(s events.Stored) bool { _, inFeed := sessionEventOf(s); return !inFeed })
	if len(stored) > limit {
		stored, batch.End = stored[:limit], stored[limit-1].Position
	}
	if err := m.decoder.Open(ctx, stored); err != nil {
		return nil, after, err
	}
	for _, s := range stored {
		item, _ := sessionEventOf(s)
		items = append(items, item)
	}
	next, err = eventAt(m.store.IDAt).cursor(ctx, batch.End)
	return items, next, err
}
