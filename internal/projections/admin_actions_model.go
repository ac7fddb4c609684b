package projections

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// adminActionsModel is the audit: what admins changed, read and were refused.
var adminActionsModel = &model{name: "admin_actions", tables: []*table{adminActionsTable}, project: projectAdminActions}

func projectAdminActions(s events.Stored, into *rows) {
	switch e := s.Event.(type) {
	case *events.AdminActed:
		action := adminActionOf(s, e.Operation, s.Owner, e.SessionID)
		action.RevokedCount, action.Comment = len(e.Result.RevokedSessionIDs), e.Comment.Sealed
		into.add(action)
	case events.Audited:
		access := e.Access()
		action := adminActionOf(s, access.Operation, access.UserID, access.SessionID)
		action.Refusal, action.Comment = access.Refusal, access.Comment.Sealed
		into.add(action)
	default:
	}
}

func adminActionOf(s events.Stored, operation events.Operation, user id.User, session id.Session) adminActionRow {
	return adminActionRow{
		Position: s.Position.Bytes(), EventID: s.ID, OccurredAt: s.At, AdminID: s.Actor.ID, ClientID: s.Actor.ClientID,
		Operation: operation, UserID: user, SessionID: session, TraceID: s.TraceID(),
	}
}

var adminActionsTable = &table{
	name: "admin_actions", row: adminActionRow{}, key: "position",
	indexes: []string{"(occurred_at, position)", "(user_id, occurred_at, position)", "(admin_id, occurred_at, position)"},
}

type adminActionRow struct {
	Position     bytea            `json:"position" sql:"bytea not null"`
	EventID      id.Event         `json:"event_id" sql:"uuid not null"`
	OccurredAt   time.Time        `json:"occurred_at" sql:"timestamptz not null"`
	AdminID      id.User          `json:"admin_id" sql:"uuid not null"`
	ClientID     string           `json:"client_id" sql:"text not null"`
	Operation    events.Operation `json:"operation" sql:"text not null"`
	UserID       id.User          `json:"user_id,omitzero" sql:"uuid"`
	SessionID    id.Session       `json:"session_id,omitzero" sql:"uuid"`
	Refusal      fault.Code       `json:"refusal,omitempty" sql:"text"`
	RevokedCount int              `json:"revoked_count" sql:"integer not null"`
	Comment      bytea            `json:"comment,omitzero" sql:"bytea"` // sealed
	TraceID      string           `json:"trace_id,omitempty" sql:"text"`
}

func (adminActionRow) table() *table { return adminActionsTable }
