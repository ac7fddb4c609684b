package secret

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"errors"
	"hash"
	"regexp"
)

var (
	pbkdf2Shape    = regexp.MustCompile(`^\$pbkdf2(?:-(sha1|sha256|sha512))?\$(?:i=)?(\d+)(?:,l=\d+)?\$([^$]*)\$([^$]*)$`)
	pbkdf2Variants = map[string]struct {
		newHash       func() hash.Hash
		maxIterations int
	}{
		"sha1":   {sha1.New, 2_000_000},
		"sha256": {sha256.New, 2_000_000},
		"sha512": {sha512.New, 1_000_000},
	}
)

func parsePBKDF2(text string) (verifier, error) {
	parts := pbkdf2Shape.FindStringSubmatch(text)
	if parts == nil {
		return verifier{}, errors.New("not of the form $pbkdf2-sha256$i=…$salt$digest, with sha1, sha256 or sha512")
	}
	variant := pbkdf2Variants[cmp.Or(parts[1], "sha1")]
	iterations, costErr := parseCost("PBKDF2's number of iterations", parts[2], 1, variant.maxIterations)
	salt, digest, err := decodeSaltAndDigest(parts[3], parts[4])
	// Each further block would cost all the iterations again, and prove nothing more. Keycloak's SHA-1 has four.
	firstBlock := digest[:min(len(digest), variant.newHash().Size())]
	return verifier{matches: func(guess Text) bool {
		got, err := pbkdf2.Key(variant.newHash, guess.Reveal(), salt, iterations, len(firstBlock))
		return err == nil && subtle.ConstantTimeCompare(got, firstBlock) == 1 && !hasNUL(guess)
	}}, cmp.Or(costErr, err)
}
