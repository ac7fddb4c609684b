package projections

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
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
	line
	// The rest comes from the event itself, and is missing where that does not have it.
	ActorKind  events.ActorKind  `json:"actorKind,omitempty"`
	Origin     events.Device     `json:"origin,omitzero"`
	Parameters events.Parameters `json:"parameters,omitempty"`
	Sought     string            `json:"sought,omitempty"`
}

// AdminActions returns a page of the audit.
func (m *ReadModels) AdminActions(ctx context.Context, f Filter) ([]*AdminAction, error) {
	if err := m.await(ctx, adminActionsModel); err != nil {
		return nil, err
	}
	if err := eventInTable(m.queries[adminActionsModel], adminActionsTable).check(ctx, f.After); err != nil {
		return nil, err
	}
	c := f.conditions("admin_id")
	c.add(f.Kind == Changes, "refusal is null and operation <> all(?)", events.Reads)
	c.add(f.Kind == Reads, "refusal is null and operation = any(?)", events.Reads)
	c.add(f.Kind == Refusals, "refusal <> ?", "")
	from, args := f.page(adminActionsTable, c)
	rows := m.queries[adminActionsModel].Query(ctx, `select event_id, occurred_at, admin_id, client_id, operation, user_id, session_id,
		refusal, revoked_count, trace_id, position, event_id, user_id, comment`+from, args...)
	var lines []*line
	page, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (*AdminAction, error) {
		a := &AdminAction{}
		lines = append(lines, &a.line)
		return a, row.Scan(&a.EventID, &a.OccurredAt, &a.AdminID, &a.ClientID, &a.Operation, &a.UserID, &a.SessionID,
			&a.Refusal, &a.RevokedCount, &a.TraceID, &a.cursor.Position, &a.cursor.Event, &a.commentOwner, &a.sealedComment)
	})
	if err != nil {
		return nil, err
	}
	return page, cmp.Or(m.openComments(ctx, lines), m.addCircumstances(ctx, page))
}

func (m *ReadModels) addCircumstances(ctx context.Context, page []*AdminAction) error {
	positions := make([]eventstore.Position, len(page))
	for i, a := range page {
		positions[i] = a.cursor.Position
	}
	stored, err := m.eventsAt(ctx, positions)
	for _, a := range page {
		s := stored[a.cursor.Position]
		a.ActorKind, a.Origin = s.Actor.Kind, s.From.Value
		if acted, ok := s.Event.(*events.AdminActed); ok {
			a.Parameters = acted.Parameters
		} else if access, ok := s.Event.(*events.AdminAccessed); ok {
			a.Parameters, a.Sought = access.Parameters, access.Sought.Value
		}
	}
	return err
}
