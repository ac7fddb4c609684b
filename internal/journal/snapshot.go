package journal

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
)

const (
	// snapshotEvery bounds the tail that a cold load folds.
	snapshotEvery = 16
	// coldSnapshotEvery is for a user who was not in the cache, and so will likely be loaded the next time too.
	coldSnapshotEvery = 2

	lengthSize = 8
	tipSize    = lengthSize + sha256.Size
)

var snapshotLabel = "snapshot/" + user.SnapshotForm

// snapshotIfDue saves l in the background, unless it is damaged: the stream may yet be mended.
// A snapshot that is skipped or fails costs only a longer tail.
func (j *Journal) snapshotIfDue(l *loaded, every uint64) {
	if l.key == nil || l.user.Profile().Damaged || l.tip.Length < l.snapshotAt+every {
		return
	}
	if j.saves.Tell(*l) {
		l.snapshotAt = l.tip.Length
	}
}

// sealSnapshot seals twice. Her own key lets an erasure reach the backups. The other is one that a rotation replaces:
// whoever once stole the vault has her key for good, and could forge her state.
func (j *Journal) sealSnapshot(l loaded, scratch *[]byte) []byte {
	*scratch = l.user.AppendSnapshot(append((*scratch)[:0], withTip(l.tip, nil)...))
	return j.Keys.Snapshots().Seal(l.key.Seal(*scratch, snapshotLabel), snapshotRowLabel)
}

// fromSnapshot returns empty unchanged if the snapshot is missing, damaged or of another version.
func fromSnapshot(empty loaded, sealed []byte) loaded {
	if empty.key == nil || sealed == nil {
		return empty
	}
	plain, _ := empty.key.Open(sealed, snapshotLabel)
	if len(plain) < tipSize {
		return empty
	}
	return restored(empty, plain, plain[tipSize:], user.FromSnapshot)
}

// withTip puts before a saved state where in its stream it stands. A garbled event may claim a hash of any length.
func withTip(tip events.Tip, state []byte) []byte {
	var hash [sha256.Size]byte
	copy(hash[:], tip.Hash)
	return slices.Concat(binary.BigEndian.AppendUint64(nil, tip.Length), hash[:], state)
}

func lengthOf(saved []byte) uint64 {
	if len(saved) < tipSize {
		return 0
	}
	return binary.BigEndian.Uint64(saved)
}

// restored returns a state at the tip that saved begins with, or else empty.
func restored(empty loaded, saved, state []byte, read func([]byte) (*user.User, error)) loaded {
	u, err := read(state)
	if err != nil {
		return empty
	}
	tip := events.Tip{Stream: empty.tip.Stream, Length: lengthOf(saved), Hash: slices.Clone(saved[lengthSize:tipSize])}
	return loaded{user: u, streamEnd: streamEnd{tip: tip}, key: empty.key, snapshotAt: tip.Length}
}
