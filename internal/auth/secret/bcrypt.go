package secret

import (
	"errors"
	"regexp"
	"strings"

	"golang.org/x/crypto/bcrypt"
)

const (
	maxBcryptCost = 13
	// bcryptReads is how many bytes of a password count. The rest is ignored, as it was where the hash was made.
	bcryptReads = 72
)

var bcryptShape = regexp.MustCompile(`^\$2[aby]\$(\d\d)\$[./A-Za-z0-9]{53}$`)

func (h Hash) isBcrypt() bool { return strings.HasPrefix(h.standard(), "$2") }

func parseBcrypt(text string) (verifier, error) {
	parts := bcryptShape.FindStringSubmatch(text)
	if parts == nil {
		return verifier{}, errors.New("not a bcrypt string of 60 characters that starts with $2a$, $2b$ or $2y$")
	}
	_, err := parseCost("bcrypt's cost", parts[1], bcrypt.MinCost, maxBcryptCost)
	return verifier{matches: func(guess Text) bool {
		return bcrypt.CompareHashAndPassword([]byte(text), []byte(guess)) == nil && !hasNUL(guess)
	}}, err
}
