package httpapi

import (
	"context"
	"errors"
	"net/http"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/projections"
)

const longestWait = time.Minute

var foreignCursor = text{"Этот курсор выдан не этим журналом; начните без курсора", "The cursor is not from this log; start without one"}

type feedBody[Item any] struct {
	Items   []Item `json:"items"`
	Cursor  string `json:"cursor"`
	HasMore bool   `json:"hasMore"`
}

// longPoll serves a feed.
func longPoll[Row, Item any](
	a *API, feed func(context.Context, projections.Poll) (projections.FeedPage[Row], error), item func(Row) Item,
) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if _, err := a.authorizeMachine(r, clients.SessionsRead); err != nil {
			return err
		}
		f, query := findings{}, r.URL.Query()
		poll := projections.Poll{
			After: f.cursor(query.Get("cursor")),
			Limit: f.number("limit", query.Get("limit"), 1, maxPageSize, maxPageSize),
		}
		wait := f.wait(query.Get("wait"))
		if err := f.err(); err != nil {
			return err
		}
		ctx, waiting, cancel := waitUpTo(w, r, wait)
		defer cancel()

		poll.Wait = waiting
		page, err := feed(ctx, poll)
		if errors.Is(err, projections.ErrBadCursor) {
			return findings{"cursor": foreignCursor}
		}
		if err != nil {
			return err
		}
		return ok(w, feedBody[Item]{mapAll(page.Items, item), page.Next.String(), page.HasMore})
	}
}

func (f findings) wait(value string) time.Duration {
	return f.seconds("wait", value, 0, longestWait, 0)
}

func (f findings) cursor(value string) projections.Cursor {
	cursor, err := projections.ParseCursor(value)
	f.check(err == nil, "cursor", wrongFormat)
	return cursor
}

type revokedSIDBody struct {
	SessionID id.Session `json:"sessionId"`
	ExpiresAt time.Time  `json:"expiresAt"`
}

func revokedSIDOf(entry projections.RevokedSID) revokedSIDBody { return revokedSIDBody(entry) }

type sessionEventBody struct {
	EventID         id.Event      `json:"eventId"`
	Type            string        `json:"type"`
	OccurredAt      time.Time     `json:"occurredAt"`
	UserID          id.User       `json:"userId"`
	SessionID       id.Session    `json:"sessionId"`
	FamilyID        id.Family     `json:"familyId"`
	ParentSessionID id.Session    `json:"parentSessionId,omitzero"`
	ExpiresAt       time.Time     `json:"expiresAt,omitzero"`
	SignInMethod    events.Method `json:"signInMethod,omitempty"`
	Device          ledger.Device `json:"device,omitzero"`
	RevokedReason   events.Reason `json:"revokedReason,omitempty"`
}

func sessionEventOf(s events.Stored) sessionEventBody {
	body := sessionEventBody{EventID: s.ID, OccurredAt: s.At, UserID: s.Owner}
	switch e := s.Event.(type) {
	case *events.UserSignedIn:
		body.Type, body.SessionID, body.ExpiresAt = "started", e.SessionID, e.ExpiresAt
		body.SignInMethod, body.Device = e.Method, ledger.Device{Platform: e.Platform, Device: e.Device.Value}
	case *events.SessionRotated:
		body.Type, body.SessionID, body.ExpiresAt = "rotated", e.SessionID, e.ExpiresAt
		body.ParentSessionID, body.Device.Device = id.Parent(e.SessionID), e.Device.Value
	case *events.SessionRevoked:
		body.Type, body.SessionID, body.RevokedReason = "revoked", e.SessionID, e.Reason
	}
	body.FamilyID = id.FamilyOf(body.SessionID)
	return body
}
