package dpop

import (
	"crypto/sha256"
	"sync"
	"time"
)

// spent remembers each proof for at least as long as it could work. It evicts nothing sooner, since a flood would then buy a replay.
// Each entry has cost the check of a signature, and that bounds their number.
type spent struct {
	mu            sync.Mutex
	since         time.Time
	recent, older map[digest]struct{}
}

type digest [16]byte

func (s *spent) add(name string, now time.Time) (isNew bool) {
	sum := sha256.Sum256([]byte(name))
	key := digest(sum[:])
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.Sub(s.since) >= 2*Life {
		s.since, s.recent, s.older = now, map[digest]struct{}{}, s.recent
	}
	_, isRecent := s.recent[key]
	_, isOlder := s.older[key]
	s.recent[key] = struct{}{}
	return !isRecent && !isOlder
}
