package secret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ccojocar/zxcvbn-go"
	"github.com/ccojocar/zxcvbn-go/match"
	"github.com/ccojocar/zxcvbn-go/matching"

	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/typed"
)

// These bound the library's work, which grows steeply with length, above all when it tries spellings such as p@ssw0rd.
const (
	ratedLength   = 32
	respeltLength = 12
)

// The library knows no Russian. So these words count as "password", and other letters as the keys that they are typed on.
var russianFavourites = strings.Fields("пароль gfhjkm привет ghbdtn любовь люблю солнышко наташа максим марина андрей сергей " +
	"россия москва абвгдежз абвгдеёж абвгде")

const russianKeys, latinKeys = "ёйцукенгшщзхъфывапролджэячсмитьбю", "`qwertyuiop[]asdfghjkl;'zxcvbnm,."

// IsGuessablePassword reports whether a password has zxcvbn's lowest score, or is little more than the owner's number.
func IsGuessablePassword(password Text, owner phone.Number) bool {
	text := typed.Plain(password.Reveal())
	if before, after, found := strings.Cut(typed.Digits(text), owner.National()); found && owner != "" {
		text = strings.TrimLeft(before, "+0123456789") + after
	}
	for _, word := range russianFavourites {
		if strings.Contains(strings.ToLower(text), word) {
			text = strings.ReplaceAll(strings.ToLower(text), word, "password")
		}
	}
	for part := range slices.Chunk([]rune(strings.Map(onLatinKey, text)), ratedLength) {
		skip := func(m match.Matcher) bool { return len(part) > respeltLength && matching.FilterL33tMatcher(m) }
		if zxcvbn.PasswordStrength(string(part), nil, skip).Score > 0 {
			return false
		}
	}
	return true
}

func onLatinKey(r rune) rune {
	if key := slices.Index([]rune(russianKeys), unicode.ToLower(r)); key >= 0 {
		return rune(latinKeys[key])
	}
	return r
}
