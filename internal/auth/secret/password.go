package secret

import (
	"strings"

	"github.com/ccojocar/zxcvbn-go"
	"github.com/ccojocar/zxcvbn-go/match"
	"github.com/ccojocar/zxcvbn-go/matching"

	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/typed"
)

// These bound the library's work, which grows steeply with length, above all when it tries spellings such as p@ssw0rd.
const (
	ratedLength   = 32
	respeltLength = 12
)

// russianFavourites stands in for the Russian that the library's lists lack.
var russianFavourites = strings.Fields("пароль gfhjkm йцукенгшщз йцукенгш йцукен фывапролд ячсмить привет ghbdtn")

// IsGuessablePassword reports whether a password has zxcvbn's lowest score, or is little more than the owner's number.
func IsGuessablePassword(password Text, owner phone.Number) bool {
	text := password.Reveal()
	if before, after, found := strings.Cut(typed.Digits(text), owner.National()); found && owner != "" {
		text = strings.TrimLeft(before, "+0123456789") + after
	}
	for _, word := range russianFavourites {
		if strings.Contains(strings.ToLower(text), word) {
			text = strings.ReplaceAll(strings.ToLower(text), word, "password")
		}
	}
	runes := []rune(text)
	skip := func(m match.Matcher) bool { return len(runes) > respeltLength && matching.FilterL33tMatcher(m) }
	return zxcvbn.PasswordStrength(string(runes[:min(len(runes), ratedLength)]), nil, skip).Score == 0
}
