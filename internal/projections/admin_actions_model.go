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

var adminActionsTable = &table{name: "admin_actions", key: "position", schema: `
		create table admin_actions (
			position      bytea primary key,
			event_id      uuid not null,
			occurred_at   timestamptz not null,
			admin_id      uuid not null,
			client_id     text not null,
			operation     text not null,
			user_id       uuid,
			session_id    uuid,
			refusal       text,
			revoked_count integer not null,
			comment       bytea, -- sealed
			trace_id      text
		);
		create index on admin_actions (occurred_at, position);
		create index on admin_actions (user_id, occurred_at, position);
		create index on admin_actions (admin_id, occurred_at, position);`}

type adminActionRow struct {
	Position     bytea            `json:"position"`
	EventID      id.Event         `json:"event_id"`
	OccurredAt   time.Time        `json:"occurred_at"`
	AdminID      id.User          `json:"admin_id"`
	ClientID     string           `json:"client_id"`
	Operation    events.Operation `json:"operation"`
	UserID       id.User          `json:"user_id,omitzero"`
	SessionID    id.Session       `json:"session_id,omitzero"`
	Refusal      fault.Code       `json:"refusal,omitempty"`
	RevokedCount int              `json:"revoked_count"`
	Comment      bytea            `json:"comment,omitzero"`
	TraceID      string           `json:"trace_id,omitempty"`
}

func (adminActionRow) table() *table { return adminActionsTable }
