package projections

import (
	"context"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/vault"
)

// erasuresModel has no table. It deletes the key of each erased person again, so that neither a crash nor a restored backup keeps one.
var erasuresModel = &model{
	name:    "erasures",
	project: func(events.Stored, *rows) {},
	effect: func(ctx context.Context, keys *vault.Vault, s events.Stored) error {
		if _, erased := s.Event.(*events.UserErased); erased {
			return keys.Forget(ctx, s.Owner)
		}
		return nil
	},
}
