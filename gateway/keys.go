package gateway

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
)

const (
	// refetchKeysEvery bounds how long a dropped key is still trusted.
	refetchKeysEvery = 5 * time.Second
	unknownKeyPause  = time.Second
)

type keySet struct {
	byID     atomic.Pointer[map[string]*ecdsa.PublicKey]
	syncedAt atomic.Pointer[time.Time]

	// fetching keeps an older answer from overwriting a newer one.
	fetching sync.Mutex

	mu         sync.Mutex
	lastLookAt time.Time
	lastLook   chan struct{} // closed when that look is over
}

func (k *keySet) find(kid string) *ecdsa.PublicKey { return (*k.byID.Load())[kid] }

func (g *Gateway) followKeys(ctx context.Context) {
	g.repeat(ctx, "fetch the keys", min(refetchKeysEvery, g.config.MaxStaleness/pollsPerStaleness), g.fetchKeys)
}

// lookForNewKeys fetches the keys out of turn, or joins the look of the last second.
func (g *Gateway) lookForNewKeys(ctx context.Context) {
	g.keys.mu.Lock()
	if now := g.config.Now(); now.Sub(g.keys.lastLookAt) >= unknownKeyPause {
		over := make(chan struct{})
		g.keys.lastLookAt, g.keys.lastLook = now, over
		go func() {
			defer close(over)
			if g.keys.fetching.TryLock() { // if the service hangs, looks must not queue up
				defer g.keys.fetching.Unlock()
				_ = g.fetchKeysLocked(context.WithoutCancel(ctx)) // followKeys reports failures
			}
		}()
	}
	over := g.keys.lastLook
	g.keys.mu.Unlock()
	select {
	case <-over:
	case <-ctx.Done():
	}
}

func (g *Gateway) fetchKeys(ctx context.Context) error {
	g.keys.fetching.Lock()
	defer g.keys.fetching.Unlock()
	return g.fetchKeysLocked(ctx)
}

func (g *Gateway) fetchKeysLocked(ctx context.Context) error {
	asked := g.config.Now()
	set, err := get[accesstoken.KeySet](ctx, g.config.HTTPClient, g.config.URL+"/.well-known/jwks.json", "", callTimeout)
	if err != nil {
		return err
	}
	byID := map[string]*ecdsa.PublicKey{}
	for _, jwk := range set.Keys {
		if byID[jwk.ID], err = jwk.PublicKey(); err != nil {
			return fmt.Errorf("key %q: %w", jwk.ID, err)
		}
	}
	g.keys.byID.Store(&byID)
	g.markSynced(&g.keys.syncedAt, asked)
	return nil
}
