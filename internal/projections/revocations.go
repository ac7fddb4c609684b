package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/wire"
)

// Revocations returns a page of the ledger. The last one in log order says where to wait for more.
func (m *ReadModels) Revocations(ctx context.Context, f Filter) (page wire.Page[*wire.Revocation], err error) {
	if err := m.await(ctx, sessionsModel); err != nil {
		return page, err
	}
	db, notes, searched := m.queries[sessionsModel], comments{}, Cursor{}
	if f.Order == wire.LogOrder {
		if searched, err = eventInTable(db, revocationsTable).cursor(ctx, m.progress[sessionsModel].newest()); err != nil {
			return page, err
		}
	}
	l, err := list(ctx, db, revocationsTable, f, f.conditions("revoked_by"),
		`user_id, comment, event_id, occurred_at, user_id, session_id, family_id, reason, revoked_by, client_id, trace_id`,
		func(r *wire.Revocation) []any {
			return append(notes.columns(&r.Comment), &r.EventID, &r.OccurredAt, &r.UserID, &r.SessionID, &r.FamilyID, &r.RevokedReason,
				&r.RevokedByUserID, &r.ClientID, &r.TraceID)
		})
	if err != nil {
		return page, err
	}
	if searched.Position.Before(l.last.Position) {
		searched = l.last
	}
	if f.Order == wire.LogOrder && l.NextCursor == nil {
		l.FollowCursor = searched.String()
	}
	stored, _ := m.eventsAt(ctx, l.positions) // the list itself must not depend on the archive
	for i, r := range l.Items {
		if s, found := stored[l.positions[i]]; found {
			r.Actor, r.Origin = s.Actor, wire.Origin{Recorded: !s.Origin().IsZero(), Device: s.Origin().Value, SessionID: s.BySession}
		}
	}
	return l.Page, notes.open(ctx, m.vault)
}

// AwaitRevocation returns when there is one after a position, or ctx ends.
func (m *ReadModels) AwaitRevocation(ctx context.Context, after eventstore.Position) {
	m.progress[sessionsModel].awaitNews(ctx, after)
}

// CountRevocations groups the revocations by reason and by steps from f.From.
func (m *ReadModels) CountRevocations(ctx context.Context, f Filter, step time.Duration) ([]wire.RevocationCount, error) {
	if err := m.await(ctx, sessionsModel); err != nil {
		return nil, err
	}
	query, args := f.counts(revocationsTable, f.conditions("revoked_by"), "reason, count(*)", step)
	return pgx.CollectRows(m.queries[sessionsModel].Query(ctx, query, args...), pgx.RowToStructByPos[wire.RevocationCount])
}
