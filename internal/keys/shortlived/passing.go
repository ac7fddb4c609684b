package shortlived

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"

	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/cache"
)

const (
	// keyWait is short, since requests wait for it, and can do without.
	keyWait = time.Second
	// rereadAfter is how soon the replicas agree on a key again after the table was emptied, or could not be read.
	rereadAfter = 10 * time.Second
)

// Passing seals under a random key for each period, which the replicas share and the table soon forgets.
// No other key opens what it sealed, not even the master key. It is for values that may be lost.
type Passing struct {
	table Table
	life  time.Duration
	keys  cache.Cache[keyName, passingKey]
}

// keyName begins each sealed value. It is the key's period, and then its generation.
type keyName [8]byte

type passingKey struct {
	box      *seal.Box // nil if it has not been read yet
	rereadAt time.Time
}

// NewPassing returns one whose values open for at least so long, and for at most about twice that.
func NewPassing(table Table, life time.Duration) Passing {
	return Passing{table, life, cache.New[keyName, passingKey](8, life)}
}

// Seal returns nil for an empty value, and while there is no key. Each generation of the keyring has keys of its own,
// so that a rotation replaces these too.
func (p Passing) Seal(plain []byte, generation int) []byte {
	if len(plain) == 0 {
		return nil
	}
	var name keyName
	binary.BigEndian.PutUint32(name[:], uint32(p.table.Now().UnixNano()/int64(p.life)))
	binary.BigEndian.PutUint32(name[4:], uint32(generation))
	if box := p.boxOf(name); box != nil {
		return append(name[:], box.Seal(plain, purpose)...)
	}
	return nil
}

// Open returns nil if the key is gone.
func (p Passing) Open(sealed []byte) (plain []byte) {
	if len(sealed) < len(keyName{}) {
		return nil
	}
	if box := p.boxOf(keyName(sealed)); box != nil {
		plain, _ = box.Open(sealed[len(keyName{}):], purpose) // nil on error
	}
	return plain
}

func (p Passing) boxOf(name keyName) *seal.Box {
	now := p.table.Now()
	if key, _ := p.keys.Get(name); now.Before(key.rereadAt) {
		return key.box
	}
	return p.keys.Update(name, func(key passingKey) passingKey {
		if now.Before(key.rereadAt) { // another request has just read it
			return key
		}
		if box, err := p.findOrMake(name); err == nil {
			key.box = box
		}
		return passingKey{key.box, now.Add(rereadAfter)}
	}).box
}

func (p Passing) findOrMake(name keyName) (*seal.Box, error) {
	ctx, cancel := context.WithTimeout(context.Background(), keyWait)
	defer cancel()
	row, until := fmt.Appendf(nil, "passing key %x", name), time.Unix(0, int64(binary.BigEndian.Uint32(name[:])+2)*int64(p.life))
	if _, err := p.table.add(ctx, row, seal.NewKey(), until); err != nil { // another replica's stays, if it was first
		return nil, err
	}
	key, err := p.table.read(ctx, row)
	if err != nil {
		return nil, err
	}
	return seal.NewBox(key)
}
