package maintenance

import (
	"context"
	"sync/atomic"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
)

// RemovedApps ends the sessions of apps that have left the register. It needs no running replica.
type RemovedApps struct {
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
}

// EndSessions revokes each, so that the ledger, the gateways and every receiver hear of it. It bears repeating.
func (s RemovedApps) EndSessions(ctx context.Context, operator id.User, app events.App) (ended int64, _ error) {
	people, err := s.ReadModels.WhoMayBeSignedInTo(ctx, app)
	if err != nil {
		return 0, err
	}
	var count atomic.Int64
	accounts := admin.Restoring{Operator: operator, Reason: commands.AppRemoved, Journal: s.Journal}
	err = forEach(ctx, people, func(ctx context.Context, userID id.User) error {
		n, err := accounts.AppSessions(ctx, userID, app)
		count.Add(int64(n))
		return err
	})
	return count.Load(), err
}

// forEach works on enough accounts at once for them to share a commit.
func forEach(ctx context.Context, people []id.User, do func(context.Context, id.User) error) error {
	return journal.SideBySide(ctx, len(people), func(ctx context.Context, i int) error { return do(ctx, people[i]) })
}
