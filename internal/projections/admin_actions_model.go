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
	Position     []byte           `sql:"position bytea not null"`
	EventID      id.Event         `sql:"event_id uuid not null"`
	OccurredAt   time.Time        `sql:"occurred_at timestamptz not null"`
	AdminID      id.User          `sql:"admin_id uuid not null"`
	ClientID     string           `sql:"client_id text not null"`
	Operation    events.Operation `sql:"operation text not null"`
	UserID       id.User          `sql:"user_id uuid"`
	SessionID    id.Session       `sql:"session_id uuid"`
	Refusal      fault.Code       `sql:"refusal text"`
	RevokedCount int              `sql:"revoked_count integer not null"`
	Comment      []byte           `sql:"comment bytea"` // sealed
	TraceID      string           `sql:"trace_id text"`
}

func (adminActionRow) table() *table { return adminActionsTable }
