package projections

import (
	"context"
	"time"

	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
)

const (
	// stallMemory is how long after a failed barrier KeyUsedOtherwise stops waiting.
	stallMemory   = 10 * time.Second
	lookupTimeout = time.Second
)

// KeyUsedOtherwise reports whether an idempotency key is known to have been used
// for another request. It stands in the way of revocations, so unlike other
// queries it makes do with stale rows, or with none if the table cannot be read.
func (m *ReadModels) KeyUsedOtherwise(ctx context.Context, key id.IdempotencyKey, fingerprint []byte) (used bool) {
	if stalled := m.stalled.Load(); stalled == nil || time.Since(*stalled) > stallMemory {
		_ = m.barrier(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	err := m.db.QueryRow(ctx, `select exists (select from idempotency_marks
		where key = $1 and fingerprint is distinct from $2 and created_at >= $3)`,
		key, fingerprint, m.now().Add(-user.IdempotencyWindow)).Scan(&used)
	return err == nil && used
}
