package projections

import (
	"cmp"
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/wire"
)

// ActionKind sorts the audit by what came of a request.
type ActionKind string

// The kinds of action.
const (
	Changes  ActionKind = "change"
	Reads    ActionKind = "read"
	Refusals ActionKind = "refusal"
)

// AdminActions returns a page of the audit.
func (m *ReadModels) AdminActions(ctx context.Context, f Filter) (page wire.Page[*wire.AdminAction], _ error) {
	if err := m.await(ctx, adminActionsModel); err != nil {
		return page, err
	}
	c, notes := f.conditions("admin_id"), comments{}
	c.add(f.Kind == Changes, "refusal is null and operation <> all(?)", events.Reads)
	c.add(f.Kind == Reads, "refusal is null and operation = any(?)", events.Reads)
	c.add(f.Kind == Refusals, "refusal <> ?", "")
	l, err := list(ctx, m.queries[adminActionsModel], adminActionsTable, f, c,
		`user_id, comment, event_id, occurred_at, admin_id, client_id, operation, user_id, session_id, refusal, revoked_count, trace_id`,
		func(a *wire.AdminAction) []any {
			return append(notes.columns(&a.Comment), &a.EventID, &a.OccurredAt, &a.AdminUserID, &a.ClientID, &a.Operation, &a.UserID,
				&a.SessionID, &a.Refusal, &a.RevokedSessionsCount, &a.TraceID)
		})
	if err != nil {
		return page, err
	}
	stored, err := m.eventsAt(ctx, l.positions)
	for i, a := range l.Items {
		s := stored[l.positions[i]]
		a.ActorKind, a.Actor, a.Origin = s.Actor.Kind, s.Actor, s.From.Value
		if acted, ok := s.Event.(*events.AdminActed); ok {
			a.Parameters = acted.Parameters
		} else if audited, ok := s.Event.(events.Audited); ok {
			access := audited.Access()
			a.Parameters, a.Sought = access.Parameters, access.Sought.Value
		}
	}
	return l.Page, cmp.Or(err, notes.open(ctx, m.vault))
}
