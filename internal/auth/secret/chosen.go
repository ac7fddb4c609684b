package secret

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ccojocar/zxcvbn-go"
	"github.com/ccojocar/zxcvbn-go/matching"
)

// ErrWeak is the refusal of a secret that an operator has chosen for a machine.
var ErrWeak = errors.New("the secret is weak: it must be random, and at least 32 characters long")

// chosenShape has no space and no percent sign, so HTTP's Basic scheme carries it alike with and without form encoding.
var chosenShape = regexp.MustCompile(`^[!-$&-~]{0,256}$`)

// CheckChosen refuses a secret that is not fit to stand behind a fast hash.
func CheckChosen(chosen Text) error {
	switch text := chosen.Reveal(); {
	case !chosenShape.MatchString(text):
		return errors.New("a secret is one line of at most 256 ASCII characters, without spaces or percent signs")
	case len(text) < ratedLength || IsPatterned(text):
		return ErrWeak
	}
	return nil
}

// IsPatterned reports whether a long text is made of words, sequences or repeats, rather than of random characters.
func IsPatterned(text string) bool {
	const fewestBits, fewestSymbols, longestRepeat = 96, 8, 12
	for i := range len(text) - longestRepeat {
		if strings.Contains(text[i+1:], text[i:i+longestRepeat]) {
			return true
		}
	}
	return len(slices.Compact(slices.Sorted(slices.Values([]byte(text))))) < fewestSymbols ||
		zxcvbn.PasswordStrength(text[:min(len(text), ratedLength)], nil, matching.FilterL33tMatcher).Entropy < fewestBits
}
