package dpop

import (
	"maps"
	"sync"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
)

// early keeps a fast clock's proof, which was refused for its iat, from working for whoever has copied it once that time comes.
// It holds one span of such times for each key, so a flood of proofs adds nothing. The key's holder can always use a nonce.
type early struct {
	mu      sync.Mutex
	sweptAt time.Time
	spans   map[accesstoken.Thumbprint]span
}

type span struct{ first, last time.Time }

// covers notes a time that is too far ahead, and reports whether a time is among those noted.
func (e *early) covers(key accesstoken.Thumbprint, at, now time.Time) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if now.Sub(e.sweptAt) >= Life {
		e.sweptAt = now
		maps.DeleteFunc(e.spans, func(_ accesstoken.Thumbprint, s span) bool { return now.Sub(s.last) >= Life })
	}
	s, found := e.spans[key]
	if ahead := at.Sub(now); Life <= ahead && ahead < accesstoken.MaxRemembered+Life { // a later one's token will have expired
		if !found || at.Before(s.first) {
			s.first = at
		}
		if at.After(s.last) {
			s.last = at
		}
		e.spans[key] = s
	}
	return !at.Before(s.first) && !at.After(s.last)
}
