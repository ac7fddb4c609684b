package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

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
}

// AdminActions returns a page of the audit.
func (m *ReadModels) AdminActions(ctx context.Context, f Filter) ([]*AdminAction, error) {
	if err := m.barrier(ctx); err != nil {
		return nil, err
	}
	from, args := f.page("admin_actions", "admin_id")
	rows, _ := m.db.Query(ctx, `select event_id, occurred_at, admin_id, client_id, operation, user_id, session_id,
		refusal, revoked_count, trace_id, position, user_id, comment`+from, args...)
	var lines []*line
	page, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (*AdminAction, error) {
		a := &AdminAction{}
		lines = append(lines, &a.line)
		return a, row.Scan(&a.EventID, &a.OccurredAt, &a.AdminID, &a.ClientID, &a.Operation, &a.UserID, &a.SessionID,
			&a.Refusal, &a.RevokedCount, &a.TraceID, &a.position, &a.commentOwner, &a.sealedComment)
	})
	if err != nil {
		return nil, err
	}
	return page, m.openComments(ctx, lines)
}
