package machines

import (
	"context"
	"net/http"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

// feed returns a page for a client.
type feed[Row any] func(ctx context.Context, clientID string, poll projections.Poll) (projections.FeedPage[Row], error)

func (a *API) revokedFeed(ctx context.Context, _ string, poll projections.Poll) (projections.FeedPage[projections.RevokedSID], error) {
	return a.ReadModels.RevokedFeed(ctx, poll)
}

// auditedFeed follows the log. It shows people's addresses, so it shows nothing until its reader is on record.
func auditedFeed[Row any](a *API, operation events.Operation, rowOf func(events.Stored) (Row, bool)) feed[Row] {
	return func(ctx context.Context, clientID string, poll projections.Poll) (projections.FeedPage[Row], error) {
		page, err := projections.Follow(ctx, a.ReadModels, poll, rowOf)
		if err != nil || len(page.Items) == 0 {
			return page, err
		}
		access := events.AdminAccessed{Operation: operation, Parameters: events.Parameters{"after": poll.After.Position.String()}}
		return page, a.Audit.Feed(ctx, clientID, access)
	}
}

// longPoll serves a feed.
func longPoll[Row, Item any](pageOf feed[Row], item func(Row) Item) handler {
	return func(w http.ResponseWriter, r *http.Request, clientID string) error {
		f, query := web.FieldErrors{}, r.URL.Query()
		poll := projections.Poll{
			After: f.Cursor(query.Get("cursor")),
			Limit: f.Number("limit", query.Get("limit"), 1, web.MaxPageSize, web.MaxPageSize),
		}
		wait := f.Wait(query.Get("wait"))
		if err := f.Err(); err != nil {
			return err
		}
		ctx, waiting, cancel := web.WaitUpTo(w, r, wait)
		defer cancel()

		poll.Wait = waiting
		page, err := pageOf(ctx, clientID, poll)
		if err != nil {
			return err
		}
		return web.OK(w, wire.Feed[Item]{Items: web.MapAll(page.Items, item), Cursor: page.Next.String(), HasMore: page.HasMore})
	}
}

type revokedSIDBody struct {
	SessionID id.Session `json:"sessionId"`
	ExpiresAt time.Time  `json:"expiresAt"`
}

func revokedSIDOf(entry projections.RevokedSID) revokedSIDBody { return revokedSIDBody(entry) }

type sessionEventBody struct {
	EventID         id.Event                  `json:"eventId"`
	Type            projections.SessionChange `json:"type"`
	OccurredAt      time.Time                 `json:"occurredAt"`
	UserID          id.User                   `json:"userId"`
	SessionID       id.Session                `json:"sessionId"`
	FamilyID        id.Family                 `json:"familyId"`
	ParentSessionID id.Session                `json:"parentSessionId,omitzero"`
	ExpiresAt       time.Time                 `json:"expiresAt,omitzero"`
	SignInMethod    events.Method             `json:"signInMethod,omitempty"`
	Device          wire.Device               `json:"device,omitzero"`
	RevokedReason   events.Reason             `json:"revokedReason,omitempty"`
}

func sessionEventOf(e projections.SessionEvent) sessionEventBody {
	body := sessionEventBody{
		EventID: e.ID, Type: e.Change, OccurredAt: e.At, UserID: e.Owner, SessionID: e.SessionID, FamilyID: id.FamilyOf(e.SessionID),
		ExpiresAt: e.ExpiresAt, SignInMethod: e.Method, Device: wire.Device{Platform: e.Platform, Device: e.Device},
		RevokedReason: e.Reason,
	}
	if e.Change == projections.SessionRotated {
		body.ParentSessionID = id.Parent(e.SessionID)
	}
	return body
}
