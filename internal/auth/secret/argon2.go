package secret

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/crypto/argon2"
)

// The parameters of our own hashes.
const (
	ownMemoryKiB = 19 * 1024
	ownPasses    = 2
	saltSize     = 16
	digestSize   = 32
)

// The limits for foreign ones. Work is memory times passes.
const (
	maxMemoryKiB = 128 * 1024
	maxWorkKiB   = 640 * 1024
	maxLanes     = 16
)

var (
	currentPrefix = fmt.Sprintf("$argon2id$v=19$m=%d,t=%d,p=1$", ownMemoryKiB, ownPasses)
	currentShape  = regexp.MustCompile(fmt.Sprintf(`^%s[^$]{%d}\$[^$]{%d}$`,
		regexp.QuoteMeta(currentPrefix), phcBase64.EncodedLen(saltSize), phcBase64.EncodedLen(digestSize)))
	argon2Shape = regexp.MustCompile(`^\$argon2(id|i|d)\$(?:v=(\d+)\$)?(\w=\d+,\w=\d+,\w=\d+)\$([^$]*)\$([^$]*)$`)
)

// Salt is that of one of our own hashes.
type Salt [saltSize]byte

// NewSalt returns a random one.
func NewSalt() (salt Salt) {
	rand.Read(salt[:])
	return salt
}

// HasSalt reports whether the hash is our own, and made with that salt.
func (h Hash) HasSalt(salt Salt) bool {
	return strings.HasPrefix(string(h), string(ownHash(salt[:], nil)))
}

func newArgon2(text Text, salt Salt) Hash {
	return ownHash(salt[:], argon2.IDKey([]byte(text), salt[:], ownPasses, ownMemoryKiB, 1, digestSize))
}

func ownHash(salt, digest []byte) Hash {
	return Hash(currentPrefix + phcBase64.EncodeToString(salt) + "$" + phcBase64.EncodeToString(digest))
}

// doIdleWork takes about as long as one of our own hashes would with that much memory.
func doIdleWork(memoryKiB uint32) { argon2.IDKey(nil, nil, ownPasses, memoryKiB, 1, digestSize) }

func parseArgon2(text string) (verifier, error) {
	parts := argon2Shape.FindStringSubmatch(text)
	if parts == nil {
		return verifier{}, errors.New("not of the form $argon2id$v=19$m=…,t=…,p=…$salt$digest")
	}
	derive := argon2.IDKey
	switch variant, version := parts[1], parts[2]; {
	case variant == "d":
		return verifier{}, errors.New("the variant Argon2d is not supported, only Argon2id and Argon2i")
	case version != "19":
		return verifier{}, errors.New("only version 1.3 of Argon2 (v=19) is supported")
	case variant == "i":
		derive = argon2.Key
	}
	const leastKiBPerLane = 8
	costs, _ := url.ParseQuery(strings.ReplaceAll(parts[3], ",", "&")) // one that is missing reads as 0
	lanes, lanesErr := parseCost("Argon2's parallelism", costs.Get("p"), 1, maxLanes)
	memory, memoryErr := parseCost("Argon2's memory in KiB", costs.Get("m"), leastKiBPerLane*lanes, maxMemoryKiB)
	passes, passesErr := parseCost("Argon2's number of passes", costs.Get("t"), 1, maxWorkKiB/max(memory, 1024))
	salt, digest, err := decodeSaltAndDigest(parts[4], parts[5])
	return verifier{uint32(memory), func(guess Text) bool {
		got := derive([]byte(guess), salt, uint32(passes), uint32(memory), uint8(lanes), uint32(len(digest)))
		return subtle.ConstantTimeCompare(got, digest) == 1
	}}, cmp.Or(lanesErr, memoryErr, passesErr, err)
}
