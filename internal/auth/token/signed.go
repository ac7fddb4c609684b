package token

import (
	"encoding/binary"
	"sync"

	"pin.internal/identity/internal/platform/id"
)

// signedKept is 15 minutes of a million daily users' refreshes at their peak, in 8 MiB.
const signedKept = 1 << 19

// signedTokens holds the digests of tokens that this replica has lately signed. It need not check their signatures,
// which costs twice as much as making them. A token takes the place of any other whose digest begins alike.
type signedTokens struct {
	mu      sync.Mutex
	digests [signedKept][16]byte
}

func (s *signedTokens) add(token string) {
	digest, place := s.placeOf(token)
	s.mu.Lock()
	defer s.mu.Unlock()
	*place = digest
}

func (s *signedTokens) has(token string) bool {
	digest, place := s.placeOf(token)
	s.mu.Lock()
	defer s.mu.Unlock()
	return *place == digest
}

func (s *signedTokens) placeOf(token string) (digest [16]byte, _ *[16]byte) {
	digest = id.Digest([]byte(token))
	return digest, &s.digests[binary.BigEndian.Uint32(digest[:])%signedKept]
}
