package projections

import (
	"context"
	"fmt"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
)

const (
	// stallMemory is how long after a wait in vain KeyUsedOtherwise stops waiting.
	stallMemory   = 10 * time.Second
	lookupTimeout = time.Second
)

// idempotencyModel finds an idempotency key whichever user it was used for. The answers themselves are in the users' streams.
var idempotencyModel = &model{name: "idempotency", tables: []*table{usedKeysTable}, project: projectUsedKeys}

func projectUsedKeys(s events.Stored, into rows) {
	switch e := s.Event.(type) {
	case *events.AdminActed:
		into.add(usedKeyRow{e.Key, e.Fingerprint, s.At})
	case *events.UserRegistered, *events.UserRenamed, *events.EmailChanged, *events.UserStatusChanged, *events.UserErased,
		*events.CredentialSet, *events.TwoFactorSet, *events.SecurityReset, *events.CodeRequested, *events.CodeNotSent,
		*events.SignInFailed, *events.UserLockedOut, *events.UserSignedIn, *events.SessionRotated, *events.SessionRevoked,
		*events.AdminAccessed:
	}
}

var usedKeysTable = &table{
	name: "idempotency_marks", key: "key, fingerprint, created_at",
	// It goes by the newest key, not the clock, so that a rebuild keeps the same rows.
	expired: fmt.Sprintf(`created_at < (select max(created_at) from idempotency_marks) - interval '%.0fh'`, user.IdempotencyWindow.Hours()),
	schema: `
		create table idempotency_marks (
			key         uuid not null,
			fingerprint bytea not null,
			created_at  timestamptz not null
		);
		create index on idempotency_marks (key);
		create index on idempotency_marks (created_at);`,
}

type usedKeyRow struct {
	Key         id.IdempotencyKey `json:"key"`
	Fingerprint bytea             `json:"fingerprint"`
	CreatedAt   time.Time         `json:"created_at"`
}

func (usedKeyRow) table() *table { return usedKeysTable }

// KeyUsedOtherwise reports whether an idempotency key is known to have been used
// for another request. It stands in the way of revocations, so unlike other
// queries it makes do with stale rows, or with none if the table cannot be read.
func (m *ReadModels) KeyUsedOtherwise(ctx context.Context, key id.IdempotencyKey, fingerprint []byte) (used bool) {
	if stalled := m.progress[idempotencyModel].stalled.Load(); stalled == nil || time.Since(*stalled) > stallMemory {
		_ = m.await(ctx, idempotencyModel)
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	err := m.db.QueryRow(ctx, `select exists (select from idempotency_marks
		where key = $1 and fingerprint is distinct from $2 and created_at >= $3)`,
		key, fingerprint, m.now().Add(-user.IdempotencyWindow)).Scan(&used)
	return err == nil && used
}
