package secret

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	minSaltSize   = 8
	minDigestSize = 16
)

var (
	phcBase64 = base64.RawStdEncoding
	// Some writers pad, and Python's passlib has a dot for the plus.
	toPHCBase64 = strings.NewReplacer("=", "", ".", "+")
)

func decodeSaltAndDigest(saltText, digestText string) (salt, digest []byte, _ error) {
	salt, saltErr := phcBase64.DecodeString(toPHCBase64.Replace(saltText))
	digest, digestErr := phcBase64.DecodeString(toPHCBase64.Replace(digestText))
	switch {
	case saltErr != nil || digestErr != nil:
		return nil, nil, errors.New("its salt or digest is not base64")
	case len(salt) < minSaltSize:
		return nil, nil, fmt.Errorf("its salt has %d bytes, and needs at least %d", len(salt), minSaltSize)
	case len(digest) < minDigestSize:
		return nil, nil, fmt.Errorf("its digest has %d bytes, and needs at least %d", len(digest), minDigestSize)
	}
	return salt, digest, nil
}

// parseCost takes only digits. Too many of them read as the largest int, which is over any limit.
func parseCost(name, digits string, least, most int) (int, error) {
	cost, _ := strconv.Atoi(digits)
	if cost < least || cost > most {
		return 0, fmt.Errorf("%s is %d, outside the limits of %d to %d", name, cost, least, most)
	}
	return cost, nil
}

// hasNUL marks a guess that bcrypt and PBKDF2 would confuse with a shorter one. A lone NUL would match an empty password's hash.
func hasNUL(guess Text) bool { return strings.ContainsRune(guess.Reveal(), 0) }
