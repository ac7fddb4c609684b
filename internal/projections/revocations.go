package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// Revocation is a line of the ledger.
type Revocation struct {
	EventID    id.Event      `json:"eventId"`
	OccurredAt time.Time     `json:"occurredAt"`
	UserID     id.User       `json:"userId"`
	SessionID  id.Session    `json:"sessionId"`
	FamilyID   id.Family     `json:"familyId"`
	Reason     events.Reason `json:"revokedReason"`
	RevokedBy  *id.User      `json:"revokedByUserId"`
	ClientID   *string       `json:"clientId"`
	TraceID    *string       `json:"traceId"`
	line
}

// Revocations returns a page of the ledger. If it is the last in LogOrder, a follower goes on from searched.
func (m *ReadModels) Revocations(ctx context.Context, f Filter) (page []*Revocation, searched Cursor, err error) {
	if err := m.await(ctx, sessionsModel); err != nil {
		return nil, searched, err
	}
	find := eventInTable(m.queries[sessionsModel], revocationsTable)
	if err := find.check(ctx, f.After); err != nil {
		return nil, searched, err
	}
	if f.Order == LogOrder {
		if searched, err = find.cursor(ctx, m.progress[sessionsModel].newest()); err != nil {
			return nil, searched, err
		}
	}
	from, args := f.page(revocationsTable, f.conditions("revoked_by"))
	rows := m.queries[sessionsModel].Query(ctx, `select event_id, occurred_at, user_id, session_id, family_id, reason,
		revoked_by, client_id, trace_id, position, event_id, user_id, comment`+from, args...)
	var lines []*line
	page, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (*Revocation, error) {
		r := &Revocation{}
		lines = append(lines, &r.line)
		return r, row.Scan(&r.EventID, &r.OccurredAt, &r.UserID, &r.SessionID, &r.FamilyID, &r.Reason,
			&r.RevokedBy, &r.ClientID, &r.TraceID, &r.cursor.Position, &r.cursor.Event, &r.commentOwner, &r.sealedComment)
	})
	if err != nil {
		return nil, searched, err
	}
	if len(page) > 0 && searched.Position.Before(page[len(page)-1].cursor.Position) {
		searched = page[len(page)-1].cursor
	}
	return page, searched, m.openComments(ctx, lines)
}

// AwaitRevocation returns when there is one after a position, or ctx ends.
func (m *ReadModels) AwaitRevocation(ctx context.Context, after eventstore.Position) {
	m.progress[sessionsModel].awaitNews(ctx, after)
}

// RevocationCount is how many sessions ended for one reason in one stretch of time.
type RevocationCount struct {
	From   time.Time     `json:"from"`
	Reason events.Reason `json:"revokedReason"`
	Count  int           `json:"count"`
}

// CountRevocations groups the revocations by reason and by steps from f.From.
func (m *ReadModels) CountRevocations(ctx context.Context, f Filter, step time.Duration) ([]RevocationCount, error) {
	if err := m.await(ctx, sessionsModel); err != nil {
		return nil, err
	}
	query, args := f.counts(revocationsTable, f.conditions("revoked_by"), "reason, count(*)", step)
	return pgx.CollectRows(m.queries[sessionsModel].Query(ctx, query, args...), pgx.RowToStructByPos[RevocationCount])
}
