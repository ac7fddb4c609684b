package secret

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/crypto/argon2"

	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/throttle"
)

// Hash is an Argon2id hash as a PHC string. The empty one matches nothing.
type Hash string

type cost struct {
	memoryKiB, passes uint32
	lanes             uint8
}

var currentCost = cost{memoryKiB: 19 * 1024, passes: 2, lanes: 1}

const (
	saltSize   = 16
	digestSize = 32
	costFormat = "m=%d,t=%d,p=%d"
	prefix     = "$argon2id$v=19$"
)

var (
	phcBase64    = base64.RawStdEncoding
	errBusy      = fault.Unavailable.RetryAfter(time.Second)
	errMalformed = errors.New("a stored hash is not an Argon2id PHC string")
)

// Hasher runs Argon2id a few at a time, since each run takes a core and 19 MiB.
// Callers beyond its queue are refused at once with fault.Unavailable.
type Hasher struct{ gate throttle.Gate }

// NewHasher returns a Hasher with so many workers and places to wait.
func NewHasher(workers, queue int) *Hasher {
	return &Hasher{throttle.NewGate(workers, queue)}
}

// Pending counts the hashes that run or wait.
func (h *Hasher) Pending() int { return h.gate.Pending() }

// Hash hashes a new secret.
func (h *Hasher) Hash(ctx context.Context, text Text) (Hash, error) {
	salt := make([]byte, saltSize)
	rand.Read(salt)
	digest, err := h.derive(ctx, text, salt, currentCost)
	if err != nil {
		return "", err
	}
	return Hash(fmt.Sprintf(prefix+costFormat+"$%s$%s", currentCost.memoryKiB, currentCost.passes, currentCost.lanes,
		phcBase64.EncodeToString(salt), phcBase64.EncodeToString(digest))), nil
}

// Matches compares a guess with a hash. The empty hash costs the same work as any other.
func (h *Hasher) Matches(ctx context.Context, hash Hash, guess Text) (bool, error) {
	if hash == "" {
		_, err := h.Hash(ctx, guess)
		return false, err
	}
	parts := strings.Split(strings.TrimPrefix(string(hash), prefix), "$")
	if len(parts) != 3 {
		return false, errMalformed
	}
	var c cost
	_, costErr := fmt.Sscanf(parts[0], costFormat, &c.memoryKiB, &c.passes, &c.lanes)
	salt, saltErr := phcBase64.DecodeString(parts[1])
	want, digestErr := phcBase64.DecodeString(parts[2])
	if errors.Join(costErr, saltErr, digestErr) != nil {
		return false, errMalformed
	}
	got, err := h.derive(ctx, guess, salt, c)
	return err == nil && subtle.ConstantTimeCompare(got, want) == 1, err
}

func (h *Hasher) derive(ctx context.Context, text Text, salt []byte, c cost) ([]byte, error) {
	leave, err := h.gate.Enter(ctx)
	if err != nil {
		return nil, errBusy
	}
	defer leave()
	return argon2.IDKey([]byte(text), salt, c.passes, c.memoryKiB, c.lanes, digestSize), nil
}
