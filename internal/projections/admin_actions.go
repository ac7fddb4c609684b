package projections

import (
	"cmp"
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/wire"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// ActionKind sorts the audit by what came of a request.
type ActionKind string

// The kinds of action.
const (
	Changes  ActionKind = "change"
	Reads    ActionKind = "read"
	Refusals ActionKind = "refusal"
)

// ActionKinds lists every ActionKind.
var ActionKinds = []ActionKind{Changes, Reads, Refusals}

// AdminAction is one change, read or refusal.
type AdminAction struct {
	EventID      id.Event         `json:"eventId"`
	OccurredAt   time.Time        `json:"occurredAt"`
	AdminID      id.User          `json:"adminUserId"`
	ClientID     string           `json:"clientId"`
	Operation    events.Operation `json:"operation"`
	UserID       *id.User         `json:"userId"`
	SessionID    *id.Session      `json:"sessionId"`
	Refusal      *fault.Code      `json:"refusal"`
	RevokedCount int              `json:"revokedSessionsCount"`
	TraceID      *string          `json:"traceId"`
	Comment      *string          `json:"comment"`
	// The rest comes from the event itself, and is missing where that does not have it.
	ActorKind  events.ActorKind  `json:"actorKind,omitempty"`
	Origin     events.Device     `json:"origin,omitzero"`
	Parameters events.Parameters `json:"parameters,omitempty"`
	Sought     string            `json:"sought,omitempty"`
}

// AdminActions returns a page of the audit.
func (m *ReadModels) AdminActions(ctx context.Context, f Filter) (page wire.Page[*AdminAction], _ error) {
	if err := m.await(ctx, adminActionsModel); err != nil {
		return page, err
	}
	c, notes := f.conditions("admin_id"), comments{}
	c.add(f.Kind == Changes, "refusal is null and operation <> all(?)", events.Reads)
	c.add(f.Kind == Reads, "refusal is null and operation = any(?)", events.Reads)
	c.add(f.Kind == Refusals, "refusal <> ?", "")
	l, err := list(ctx, m.queries[adminActionsModel], adminActionsTable, f, c,
		`user_id, comment, event_id, occurred_at, admin_id, client_id, operation, user_id, session_id, refusal, revoked_count, trace_id`,
		func(a *AdminAction) []any {
			return append(notes.columns(&a.Comment), &a.EventID, &a.OccurredAt, &a.AdminID, &a.ClientID, &a.Operation, &a.UserID,
				&a.SessionID, &a.Refusal, &a.RevokedCount, &a.TraceID)
		})
	if err != nil {
		return page, err
	}
	stored, err := m.eventsAt(ctx, l.positions)
	for i, a := range l.Items {
		s := stored[l.positions[i]]
		a.ActorKind, a.Origin = s.Actor.Kind, s.From.Value
		if acted, ok := s.Event.(*events.AdminActed); ok {
			a.Parameters = acted.Parameters
		} else if access, ok := s.Event.(*events.AdminAccessed); ok {
			a.Parameters, a.Sought = access.Parameters, access.Sought.Value
		}
	}
	return l.Page, cmp.Or(err, notes.open(ctx, m.vault))
}
