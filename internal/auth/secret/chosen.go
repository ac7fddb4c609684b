package secret

import (
	"encoding/base64"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ccojocar/zxcvbn-go"
	"github.com/ccojocar/zxcvbn-go/matching"
)

const makeOne = "make one with `openssl rand -base64 32`"

// chosenShape keeps out what a deployment leaves when it fails to fill a secret in, such as ${NAME}, a vault's URL or NAME=value.
// HTTP's Basic scheme carries these characters alike with and without form encoding.
var chosenShape = regexp.MustCompile(`^[\w+/.~-]{0,256}={0,2}$`)

// CheckChosen refuses a secret that an operator has chosen for a machine, unless it is fit to stand behind a fast hash.
func CheckChosen(chosen Text) error {
	text := chosen.Reveal()
	decoded, notBase64 := base64.StdEncoding.DecodeString(text)
	switch {
	case !chosenShape.MatchString(text):
		return errors.New("a secret has at most 256 letters, digits and signs from +/._~-, and no quotes or placeholders: " + makeOne)
	case len(text) < ratedLength || isPatterned(text) || notBase64 == nil && utf8.Valid(decoded) && isPatterned(string(decoded)):
		return errors.New("the secret is weak, as it must be random and at least 32 characters long: " + makeOne)
	}
	return nil
}

var (
	namesASecret = regexp.MustCompile(`(?i)secret|passw|change.?me`)
	// plainWord finds the parts of a variable's name or of a path, once underscores are dashes.
	plainWord = regexp.MustCompile(`\b([a-z]{3,}|[A-Z]{3,})\b`)
)

// isPatterned reports whether a long text is made of words, sequences or repeats, rather than of random characters.
func isPatterned(text string) bool {
	const fewestBits, fewestSymbols, longestRepeat = 96, 8, 12
	for i := range len(text) - longestRepeat {
		if strings.Contains(text[i+1:], text[i:i+longestRepeat]) {
			return true
		}
	}
	if words := plainWord.FindAllString(strings.ReplaceAll(text, "_", "-"), -1); len(words) > 2 &&
		2*len(strings.Join(words, "")) > len(text) {
		return true
	}
	return namesASecret.MatchString(text) || len(slices.Compact(slices.Sorted(slices.Values([]byte(text))))) < fewestSymbols ||
		zxcvbn.PasswordStrength(text[:min(len(text), ratedLength)], nil, matching.FilterL33tMatcher).Entropy < fewestBits
}
