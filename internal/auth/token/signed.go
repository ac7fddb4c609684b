package token

import (
	"encoding/binary"
	"sync"

	"pin.internal/identity/internal/platform/id"
)

// signedKept is over ten minutes of a million daily users' refreshes at their peak, and takes about 11 MiB when full.
const signedKept = 400_000

// signedTokens holds the digests of tokens that this replica has lately signed. It need not check their signatures,
// which costs twice as much as making them. A token takes the place of any other whose digest begins alike.
type signedTokens struct {
	mu      sync.Mutex
	digests map[uint32][16]byte
}

func newSignedTokens() *signedTokens { return &signedTokens{digests: map[uint32][16]byte{}} }

func (s *signedTokens) add(token string) {
	digest, place := placeOf(token)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.digests[place] = digest
}

func (s *signedTokens) has(token string) bool {
	digest, place := placeOf(token)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.digests[place] == digest
}

func placeOf(token string) (digest [16]byte, place uint32) {
	digest = id.Digest([]byte(token))
	return digest, binary.BigEndian.Uint32(digest[:]) % signedKept
}
