package projections

import (
	"context"
	"fmt"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

const (
	// stallMemory is how long after a wait in vain KeyUse stops waiting.
	stallMemory   = 10 * time.Second
	lookupTimeout = time.Second
)

// idempotencyModel finds an idempotency key whichever user it was used for. The answers themselves are in the users' streams.
var idempotencyModel = &model{name: "idempotency", tables: []*table{usedKeysTable}, project: projectUsedKeys}

func projectUsedKeys(s events.Stored, into *rows) {
	if e, ok := s.Event.(*events.AdminActed); ok {
		into.add(usedKeyRow{e.Key, e.Fingerprint, s.At})
	}
}

var usedKeysTable = &table{
	name: "idempotency_marks", row: usedKeyRow{}, key: "key, fingerprint, created_at", noPrimaryKey: true,
	// It goes by the newest key, not the clock, so that a rebuild keeps the same rows.
	expired: fmt.Sprintf(`created_at < (select max(created_at) from idempotency_marks) - interval '%.0fh'`, user.IdempotencyWindow.Hours()),
	indexes: []string{"(key)", "(created_at)"},
}

type usedKeyRow struct {
	Key         id.IdempotencyKey `sql:"key uuid not null"`
	Fingerprint []byte            `sql:"fingerprint bytea not null"`
	CreatedAt   time.Time         `sql:"created_at timestamptz not null"`
}

func (usedKeyRow) table() *table { return usedKeysTable }

// KeyUse is what is known of an idempotency key.
type KeyUse int

// What can be known of a key.
const (
	// KeyPerhapsUsed means that it was used for the same request, or that the read model cannot tell.
	KeyPerhapsUsed KeyUse = iota
	KeyUnused
	KeyUsedOtherwise
)

// KeyUse looks an idempotency key up. It stands in the way of revocations, so unlike
// other queries it makes do with stale rows, or with none if the table cannot be read.
func (m *ReadModels) KeyUse(ctx context.Context, key id.IdempotencyKey, fingerprints [][]byte) KeyUse {
	stalled := m.progress[idempotencyModel].stalled.Load()
	current := (stalled == nil || time.Since(*stalled) > stallMemory) && m.await(ctx, idempotencyModel) == nil

	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	var uses, otherUses int
	err := m.queries[idempotencyModel].QueryRow(ctx, `select count(*), count(*) filter (where fingerprint <> all($2))
		from idempotency_marks where key = $1 and created_at >= $3`,
		key, fingerprints, m.now().Add(-user.IdempotencyWindow)).Scan(&uses, &otherUses)
	switch {
	case otherUses > 0:
		return KeyUsedOtherwise
	case err == nil && current && uses == 0:
		return KeyUnused
	default:
		return KeyPerhapsUsed
	}
}
