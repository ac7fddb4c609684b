// Package seal wraps the standard library's AES-256-GCM and HMAC-SHA256 in the
// two shapes that the service uses.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"slices"
	"sync"
)

// KeySize is the length of every key.
const KeySize = 32

// NewKey returns random key material.
func NewKey() []byte {
	key := make([]byte, KeySize)
	rand.Read(key)
	return key
}

// Box encrypts and authenticates. The label binds a value to its place, so
// that it cannot be moved to another.
type Box struct {
	aead     cipher.AEAD
	fallback *Box
}

// NewBox returns the Box of a key.
func NewBox(key []byte) (*Box, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Box{aead: aead}, err
}

// Or returns a Box that seals as b does, and also opens what another has sealed.
func (b *Box) Or(other *Box) *Box {
	if b.fallback != nil {
		other = b.fallback.Or(other)
	}
	return &Box{b.aead, other}
}

// Seal encrypts.
func (b *Box) Seal(plain []byte, label string) []byte {
	return b.aead.Seal(nil, nil, plain, []byte(label))
}

// Open decrypts, or fails if the key, the label or any byte is another.
func (b *Box) Open(sealed []byte, label string) ([]byte, error) {
	plain, err := b.aead.Open(nil, nil, sealed, []byte(label))
	if err != nil && b.fallback != nil {
		return b.fallback.Open(sealed, label)
	}
	return plain, err
}

// MAC is a key for keyed hashes.
type MAC []byte

// Sum hashes a list of parts. Each goes in with its length, so no two lists collide.
func (m MAC) Sum(parts ...[]byte) []byte {
	pool := m.hashes()
	mac := pool.Get().(hash.Hash)
	defer pool.Put(mac)
	mac.Reset()
	length := make([]byte, 8)
	for _, part := range parts {
		binary.BigEndian.PutUint64(length, uint64(len(part)))
		mac.Write(length)
		mac.Write(part)
	}
	return mac.Sum(nil)
}

// keyedHashes holds a pool for each of the service's few keys, since keying a hash costs more than hashing an event.
var keyedHashes sync.Map

func (m MAC) hashes() *sync.Pool {
	pool, found := keyedHashes.Load(string(m))
	if !found {
		key := slices.Clone(m)
		pool, _ = keyedHashes.LoadOrStore(string(m), &sync.Pool{New: func() any { return hmac.New(sha256.New, key) }})
	}
	return pool.(*sync.Pool)
}

// Derive returns an independent key for another purpose, by HKDF.
func (m MAC) Derive(purpose string) []byte {
	key, _ := hkdf.Expand(sha256.New, m, purpose, KeySize) // it fails only on a length that is out of range
	return key
}
