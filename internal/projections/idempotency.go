package projections

import (
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
)

// stallMemory is how long after a failed barrier KeyUsedOtherwise stops waiting.
const stallMemory = 10 * time.Second

// KeyUsedOtherwise reports whether an idempotency key was used for another request.
// Unlike other queries it makes do with stale rows when the projector is stuck,
// because it stands in the way of revocations.
func (m *ReadModels) KeyUsedOtherwise(ctx context.Context, key id.IdempotencyKey, fingerprint []byte) (used bool, err error) {
	if stalled := m.stalled.Load(); stalled == nil || time.Since(*stalled) > stallMemory {
		if err := m.barrier(ctx); err != nil && !errors.Is(err, fault.Unavailable) {
			return false, err
		}
	}
	err = m.db.QueryRow(ctx, `select exists (select from idempotency_marks where key = $1 and fingerprint <> $2 and created_at >= $3)`,
		key, fingerprint, m.now().Add(-user.MarkLifetime)).Scan(&used)
	return used, err
}
