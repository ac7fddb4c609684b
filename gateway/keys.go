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
	look       chan struct{} // nil unless one is under way, and closed when it is over
}

func (k *keySet) find(kid string) *ecdsa.PublicKey { return (*k.byID.Load())[kid] }

func (g *Gateway) followKeys(ctx context.Context) {
	g.repeat(ctx, "fetch the keys", min(refetchKeysEvery, g.config.MaxStaleness/pollsPerStaleness), g.fetchKeys)
}

// lookForNewKeys fetches the keys out of turn, at most once a second, or joins the look that is under way.
// A look waits for a regular fetch instead of joining it, since that one's answer may be older than the key.
func (g *Gateway) lookForNewKeys(ctx context.Context) {
	g.keys.mu.Lock()
	if now := g.config.Now(); g.keys.look == nil && now.Sub(g.keys.lastLookAt) >= unknownKeyPause {
		g.keys.lastLookAt, g.keys.look = now, make(chan struct{})
		go func() {
			_ = g.fetchKeys(context.WithoutCancel(ctx)) // followKeys reports failures
			g.keys.mu.Lock()
			defer g.keys.mu.Unlock()
			close(g.keys.look)
			g.keys.look = nil
		}()
	}
	look := g.keys.look
	g.keys.mu.Unlock()
	if look != nil {
		select {
		case <-look:
		case <-time.After(callTimeout): // behind a fetch that hangs, a look takes twice that
		case <-ctx.Done():
		}
	}
}

func (g *Gateway) fetchKeys(ctx context.Context) error {
	g.keys.fetching.Lock()
	defer g.keys.fetching.Unlock()
	asked := g.config.Now()
	set, err := get[accesstoken.KeySet](ctx, g.config.HTTPClient, g.config.URL+"/.well-known/jwks.json", nil, callTimeout)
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

// keysFor asks the service about a key that it has not seen.
func (g *Gateway) keysFor(ctx context.Context) accesstoken.Keys {
	return func(kid string) *ecdsa.PublicKey {
		if key := g.keys.find(kid); key != nil {
			return key
		}
		g.lookForNewKeys(ctx)
		return g.keys.find(kid)
	}
}
