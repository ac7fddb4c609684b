// Package ledger answers an investigator from the log itself: what happened to
// an account, how it stood at any instant, and whether the record is unedited.
package ledger

import (
	"context"
	"crypto/ecdsa"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// Ledger reads the log. It writes nothing.
type Ledger struct {
	Store      eventstore.Store
	Chain      events.Chain
	Vault      *vault.Vault
	ReadModels *projections.ReadModels
	ExportKey  *ecdsa.PrivateKey
	Issuer     string
	Now        func() time.Time
}

// replay shows visit each of a user's events, with the state before it, until visit returns false.
// Unlike a command it goes on past a broken chain, because then most of all someone needs to look.
func (l *Ledger) replay(
	ctx context.Context, userID id.User, visit func(before *user.User, s events.Stored) bool,
) (u *user.User, intact bool, err error) {
	key, err := l.Vault.Key(ctx, userID)
	if err != nil {
		return nil, false, err
	}
	u, intact = user.New(userID), true
	tip, empty := events.Tip{Stream: events.UserStream(userID)}, true
	for record, err := range l.Store.Read(ctx, tip.Stream, 0) {
		if err != nil {
			return nil, false, err
		}
		var chainErr error
		tip, chainErr = l.Chain.Follow(tip, record)
		stored, err := events.Decode(record)
		if err == nil {
			err = events.Open(stored.Event, key)
		}
		empty, intact = false, intact && chainErr == nil
		switch {
		case err != nil && intact:
			return nil, false, err
		case err != nil: // an edit has made it unreadable
		case !visit(u, stored):
			return u, intact, nil
		default:
			u.Apply(stored.Event, stored.At)
		}
	}
	if empty {
		return nil, false, fault.UserNotFound
	}
	return u, intact, nil
}
