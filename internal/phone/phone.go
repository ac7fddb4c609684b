// Package phone is the one parser of phone numbers, so that a number is one
// account however it is typed.
package phone

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
)

const defaultRegion = "RU"

// ErrInvalid means that a text is not a phone number.
var ErrInvalid = errors.New("not a phone number")

// Number is in E.164. It prints and logs masked.
type Number string

// Parse reads a number as people type it.
func Parse(text string) (Number, error) {
	// The library would read letters as keypad digits, or drop them.
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsControl(r) }) {
		return "", ErrInvalid
	}
	// A number pasted from a phone's contacts comes with invisible direction marks.
	visible := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.Is(unicode.Cf, r) || unicode.IsSpace(r) }), "")
	parsed, err := phonenumbers.Parse(visible, defaultRegion)
	if err != nil || !phonenumbers.IsValidNumber(parsed) || parsed.GetExtension() != "" {
		return "", ErrInvalid
	}
	return Number(phonenumbers.Format(parsed, phonenumbers.E164)), nil
}

// Country is an ISO 3166 code, such as RU.
type Country string

// ParseCountry reads a country that has phone numbers.
func ParseCountry(text string) (Country, error) {
	if code := strings.ToUpper(text); phonenumbers.GetSupportedRegions()[code] {
		return Country(code), nil
	}
	return "", fmt.Errorf("got %q, want a two-letter country code such as RU", text)
}

// Country tells apart even countries that share a calling code, as Russia and Kazakhstan do.
func (n Number) Country() Country {
	parsed, err := phonenumbers.Parse(string(n), defaultRegion)
	if err != nil {
		return ""
	}
	return Country(phonenumbers.GetRegionCodeForNumber(parsed))
}

// E164 returns the whole number.
func (n Number) E164() string { return string(n) }

func (n Number) String() string {
	const head, tail = 3, 2
	if len(n) <= head+tail {
		return strings.Repeat("*", len(n))
	}
	return string(n[:head]) + strings.Repeat("*", len(n)-head-tail) + string(n[len(n)-tail:])
}

// LogValue masks the number for slog.
func (n Number) LogValue() slog.Value { return slog.StringValue(n.String()) }
