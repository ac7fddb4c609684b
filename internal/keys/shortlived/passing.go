package shortlived

import (
	"context"
	"encoding/binary"
	"strconv"
	"time"

	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/cache"
)

const (
	periodSize = 4
	// keyWait is short, since requests wait for it, and can do without.
	keyWait = 250 * time.Millisecond
)

// Passing seals under a random key for each period, which the replicas share and the table soon forgets.
// After that nobody can open what it sealed, even with the master key. It is for values that may be lost.
type Passing struct {
	table Table
	life  time.Duration
	// boxes holds nil for a key that could not be read.
	boxes cache.Cache[uint32, *seal.Box]
}

// NewPassing returns one whose values open for at least so long, and for at most about twice that.
func NewPassing(table Table, life time.Duration) Passing {
	return Passing{table, life, cache.New[uint32, *seal.Box](8, time.Minute)}
}

// Seal returns nil for an empty value, and while there is no key.
func (p Passing) Seal(plain []byte) []byte {
	if len(plain) == 0 {
		return nil
	}
	period := uint32(p.table.Now().UnixNano() / int64(p.life))
	if box := p.boxOf(period); box != nil {
		return append(binary.BigEndian.AppendUint32(nil, period), box.Seal(plain, purpose)...)
	}
	return nil
}

// Open returns nil if the key is gone.
func (p Passing) Open(sealed []byte) (plain []byte) {
	if len(sealed) < periodSize {
		return nil
	}
	if box := p.boxOf(binary.BigEndian.Uint32(sealed)); box != nil {
		plain, _ = box.Open(sealed[periodSize:], purpose) // nil on error
	}
	return plain
}

func (p Passing) boxOf(period uint32) *seal.Box {
	return p.boxes.GetOrAdd(period, func() *seal.Box {
		ctx, cancel := context.WithTimeout(context.Background(), keyWait)
		defer cancel()
		name, until := []byte("passing key "+strconv.Itoa(int(period))), time.Unix(0, int64(period+2)*int64(p.life))
		var key []byte
		if _, err := p.table.add(ctx, name, seal.NewKey(), until); err == nil { // another replica's stays, if it was first
			key, _ = p.table.read(ctx, name)
		}
		box, _ := seal.NewBox(key) // nil without a key
		return box
	})
}
