package projections

import (
	"bytes"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// WhoMayBeSignedInTo returns everyone who has a session in an app, and perhaps others.
// It does not wait for the projector: what the read model has yet to take in, it reads from the log.
func (m *ReadModels) WhoMayBeSignedInTo(ctx context.Context, app events.App) ([]id.User, error) {
	bookmark, err := m.Bookmark(ctx, SessionsModel)
	if err != nil {
		return nil, err
	}
	people, err := pgx.CollectRows(
		m.db.Query(ctx, `select distinct user_id from families where app = $1 and expires_at > $2`, app, m.now()), pgx.RowTo[id.User])
	if err != nil {
		return nil, err
	}
	head, err := m.store.Head(ctx)
	if err != nil {
		return nil, err
	}
	for batch, err := range eventstore.Between(ctx, m.store, bookmark, head) {
		if err != nil {
			return nil, err
		}
		for _, record := range batch.Records {
			if owner, ours := events.StreamOwner(record.Stream); ours && events.KindNamed(record.Type) == events.SessionChange {
				people = append(people, owner)
			}
		}
	}
	slices.SortFunc(people, func(a, b id.User) int { return bytes.Compare(a[:], b[:]) })
	return slices.Compact(people), nil
}
