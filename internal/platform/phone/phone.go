// Package phone is the one parser of phone numbers, so that a number is one
// account however it is typed.
package phone

import (
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/nyaruka/phonenumbers"

	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/typed"
)

// ErrInvalid means that a text is not a phone number.
var ErrInvalid = errors.New("not a phone number")

// Number is in E.164. It prints and logs masked.
type Number string

// Parse reads a number as people type it. One without a country code is of the country home.
func Parse(text string, home Country) (Number, error) {
	text = strings.Join(strings.Fields(typed.Plain(text)), "")
	// The library would read letters as keypad digits, or drop them.
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsControl(r) }) {
		return "", ErrInvalid
	}
	number, err := parse(text, home)
	// Most of the world dials 00 for +, and people write it even where it is not dialled.
	if abroad, found := strings.CutPrefix(strings.TrimPrefix(text, "("), "00"); err != nil && found {
		return parse("+"+abroad, home)
	}
	return number, err
}

func parse(text string, home Country) (Number, error) {
	var (
		parsed *phonenumbers.PhoneNumber
		err    error
	)
	if inE164.MatchString(text) {
		parsed = Number(text).parsed()
	} else if parsed, err = phonenumbers.Parse(text, string(home)); err != nil || parsed.GetExtension() != "" {
		return "", ErrInvalid
	}
	number := Number(formerMexican.ReplaceAllString(phonenumbers.Format(parsed, phonenumbers.E164), "+52$1"))
	if !phonenumbers.IsValidNumber(number.parsed()) {
		return "", ErrInvalid
	}
	return number, nil
}

var inE164 = regexp.MustCompile(`^\+[1-9]\d{1,14}$`)

// formerMexican is a mobile number with the 1 that Mexico has dropped. Address books still have it.
var formerMexican = regexp.MustCompile(`^\+521(\d{10})$`)

// parsedLately holds the numbers of the sign-ins that are under way. Each asks several things about its number, and parsing is slow.
var parsedLately = cache.New[Number, *phonenumbers.PhoneNumber](1000, time.Minute)

func (n Number) parsed() *phonenumbers.PhoneNumber {
	return parsedLately.GetOrAdd(n, func() *phonenumbers.PhoneNumber {
		parsed, err := phonenumbers.Parse(string(n), "")
		if err != nil {
			return &phonenumbers.PhoneNumber{}
		}
		return parsed
	})
}

// Spellings returns n, and then any other valid number that is the same line.
// In Argentina a mobile number has a 9 after the country code, which people leave out.
func (n Number) Spellings() []Number {
	national, argentine := strings.CutPrefix(string(n), "+54")
	other := Number("+549" + national)
	if bare, mobile := strings.CutPrefix(national, "9"); mobile {
		other = Number("+54" + bare)
	}
	if !argentine || !phonenumbers.IsValidNumber(other.parsed()) {
		return []Number{n}
	}
	return []Number{n, other}
}

// Canonical is the spelling that a new account gets: the one with the mobile prefix.
func (n Number) Canonical() Number {
	return slices.MaxFunc(n.Spellings(), func(a, b Number) int { return len(a) - len(b) })
}

var withoutSMS = []phonenumbers.PhoneNumberType{
	phonenumbers.FIXED_LINE, phonenumbers.TOLL_FREE, phonenumbers.PREMIUM_RATE, phonenumbers.SHARED_COST,
	phonenumbers.UAN, phonenumbers.PAGER, phonenumbers.VOICEMAIL,
}

// MayTakeSMS is false for a line that its country's numbering plan shows not to be a mobile.
func (n Number) MayTakeSMS() bool {
	return !slices.Contains(withoutSMS, phonenumbers.GetNumberType(n.Canonical().parsed()))
}

// National returns the digits after the country code.
func (n Number) National() string { return phonenumbers.GetNationalSignificantNumber(n.parsed()) }

// Country is an ISO 3166 code, such as RU.
type Country string

// ParseCountry reads a country that has phone numbers.
func ParseCountry(text string) (Country, error) {
	if code := strings.ToUpper(text); phonenumbers.GetSupportedRegions()[code] {
		return Country(code), nil
	}
	return "", fmt.Errorf("got %q, want a two-letter country code such as RU", text)
}

// Example is a mobile number of the country, as people write it.
func (c Country) Example() string {
	return phonenumbers.Format(phonenumbers.GetExampleNumberForType(string(c), phonenumbers.MOBILE), phonenumbers.INTERNATIONAL)
}

// Country tells apart even countries that share a calling code, as Russia and Kazakhstan do.
func (n Number) Country() Country { return Country(phonenumbers.GetRegionCodeForNumber(n.parsed())) }

// Spaced returns the whole number as people write it.
func (n Number) Spaced() string { return phonenumbers.Format(n.parsed(), phonenumbers.INTERNATIONAL) }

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
