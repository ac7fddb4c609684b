package projections

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// IDsBetween returns the first few users, sessions and admins whose ids lie in a range. A session stands for its whole family.
func (m *ReadModels) IDsBetween(ctx context.Context, first, last uuid.UUID) ([]wire.NamedID, error) {
	if err := cmp.Or(m.await(ctx, sessionsModel), m.await(ctx, adminActionsModel)); err != nil {
		return nil, err
	}
	// An erased user has left the vault, but their erasure is in the audit.
	return pgx.CollectRows(m.queries[adminActionsModel].Query(ctx, `
		(select 'user', user_id, null::uuid from vault where user_id between $1 and $2 limit 20)
		union (select distinct 'user', user_id, null::uuid from admin_actions
			where user_id between $1 and $2 and operation = $4 and refusal is null limit 20)
		union (select 'session', id, user_id from families where id between $3 and $2 limit 20)
		union (select 'admin', admin_id, null::uuid from admin_actions where admin_id between $1 and $2 order by admin_id limit 1)
		union (select 'admin', admin_id, null::uuid from admin_actions where admin_id between $1 and $2 order by admin_id desc limit 1)
		order by 1 desc, 2`, first, last, id.FamilyOf(id.Session(first)), events.EraseUser), pgx.RowToStructByPos[wire.NamedID])
}
