// Package ledger answers an investigator from the log itself: what happened to
// an account, how it stood at any instant, and whether the record is unedited.
package ledger

import (
	"context"
	"runtime"
	"sync"
	"time"

	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/ledger/tree"
	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

const (
	// Each verification has a connection to Postgres of its own.
	parallelVerifications = 2
	maxWaiting            = 64

	cachedBookmarks = 256
	// bookmarkLife also bounds how long an edit before a bookmark can go unnoticed by the pages after it.
	bookmarkLife = time.Minute
)

// Config holds what a Ledger works with.
type Config struct {
	Store      eventstore.Store
	Archive    *archive.Archive
	Chain      events.Chain
	Vault      *vault.Vault
	Damage     *damage.Register
	ReadModels *projections.ReadModels
	Tree       *tree.Tree
	Keys       *keyring.Keyring
	Issuer     string
	Now        func() time.Time
	// BaseBefore returns a state from before a time to replay from, if there is one.
	BaseBefore func(context.Context, id.User, time.Time) (*user.User, events.Tip, error)
}

// Ledger reads the log. It bounds its own work, so that investigating cannot starve signing in or revoking.
type Ledger struct {
	Config
	// ownHistories is apart from replays, so that users never hold staff up. inHand has the users who are in it.
	replays, ownHistories, verifications throttle.Gate
	inHand                               sync.Map
	// bookmarks holds where each user's last page of timeline ended, so that the next need not replay from the start.
	bookmarks cache.Cache[id.User, replayed]
}

// New returns a Ledger whose replays use at most half the cores, and users' own a quarter.
func New(config Config) *Ledger {
	return &Ledger{
		Config:        config,
		replays:       throttle.NewGate(max(1, runtime.GOMAXPROCS(0)/2), maxWaiting),
		ownHistories:  throttle.NewGate(max(1, runtime.GOMAXPROCS(0)/4), maxWaiting),
		verifications: throttle.NewGate(parallelVerifications, maxWaiting),
		bookmarks:     cache.New[id.User, replayed](cachedBookmarks, bookmarkLife),
	}
}
