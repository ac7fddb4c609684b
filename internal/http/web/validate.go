package web

import (
	"encoding"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/transfer/portable"
	"pin.internal/identity/internal/words"
)

// What a validation can find.
var (
	Required    = words.Key("field.required")
	tooLong     = words.Key("field.too_long")
	NotText     = words.Key("field.not_text")
	notAPhone   = words.Key("field.not_a_phone")
	notAGUID    = words.Key("field.not_a_guid")
	emptyGUID   = words.Key("field.empty_guid")
	outOfRange  = words.Key("field.out_of_range")
	notOneOf    = words.Key("field.not_one_of")
	WrongFormat = words.Key("field.malformed")
	Empty       = words.Key("staff.empty_value")
)

// FieldErrors collects what is wrong with a request, by field, so that the caller hears all of it at once.
type FieldErrors map[string]words.Text

func (f FieldErrors) Error() string { return string(fault.Validation) }

func (f FieldErrors) Unwrap() error { return fault.Validation }

// Err returns f as an error, or nil if there are none.
func (f FieldErrors) Err() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

// Check records message unless the condition holds. A field keeps its first error.
func (f FieldErrors) Check(holds bool, field string, message words.Text) {
	if _, found := f[field]; !holds && !found {
		f[field] = message
	}
}

// Require refuses a text that is empty or blank.
func (f FieldErrors) Require(field, value string) {
	f.Check(strings.TrimSpace(value) != "", field, Required)
}

// MaxLength counts characters, not bytes.
func (f FieldErrors) MaxLength(field, value string, limit int) {
	f.Check(utf8.RuneCountInString(value) <= limit, field, tooLong.Counting(limit))
}

// Line returns an optional one-line text, trimmed.
func (f FieldErrors) Line(field, value string, limit int) string {
	value = strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	f.MaxLength(field, value, limit)
	f.Check(utf8.ValidString(value) && !strings.ContainsFunc(value, unicode.IsControl), field, NotText)
	return value
}

// Phone reads the field phoneNumber.
func (f FieldErrors) Phone(value string, home phone.Country) phone.Number {
	const field = "phoneNumber"
	f.Check(value != "", field, Required)
	f.MaxLength(field, typed.Plain(value), 32)
	number, err := phone.Parse(value, home)
	f.Check(err == nil, field, notAPhone)
	return number
}

type anyGUID interface {
	encoding.TextUnmarshaler
	IsZero() bool
}

// GUID reads an id, which may be the empty GUID.
func (f FieldErrors) GUID(field, value string, into anyGUID) {
	f.Check(into.UnmarshalText([]byte(value)) == nil, field, notAGUID)
}

// RequiredGUID reads an id that must be there, and must not be the empty GUID.
func (f FieldErrors) RequiredGUID(field, value string, into anyGUID) {
	f.Check(value != "", field, Required)
	f.GUID(field, value, into)
	f.Check(!into.IsZero(), field, emptyGUID)
}

// OptionalGUID is RequiredGUID for an id that may be left out.
func (f FieldErrors) OptionalGUID(field, value string, into anyGUID) {
	if value != "" {
		f.RequiredGUID(field, value, into)
	}
}

// Number reads a whole number within bounds. An empty value gives otherwise.
func (f FieldErrors) Number(field, value string, least, most, otherwise int) int {
	if value == "" {
		return otherwise
	}
	n, err := strconv.Atoi(value)
	f.Check(err == nil && least <= n && n <= most, field, outOfRange.WithNumber("least", least).WithNumber("most", most))
	return n
}

// Digits returns a number from a body as it would stand in a URL.
func Digits(n *int) string {
	if n == nil {
		return ""
	}
	return strconv.Itoa(*n)
}

// Time reads a time in RFC 3339. An empty value gives the zero time.
func (f FieldErrors) Time(field, value string) time.Time {
	t, err := time.Parse(time.RFC3339, strings.ReplaceAll(value, " ", "+")) // a plus that a URL did not escape arrives as a space
	f.Check(value == "" || err == nil, field, words.Key("staff.not_a_time"))
	return t
}

// Claims reads the field claims.
func (f FieldErrors) Claims(value json.RawMessage) json.RawMessage {
	claims, err := portable.ParseClaims(value)
	f.Check(err == nil, "claims", words.Key("staff.not_claims").WithNumber("limit", portable.MaxClaims))
	return json.RawMessage(claims)
}

// OneOf returns the allowed value that matches in any letter case, or none for an empty one.
func OneOf[T ~string](f FieldErrors, field, value string, allowed []T) T {
	i := slices.IndexFunc(allowed, func(a T) bool { return strings.EqualFold(string(a), value) })
	if i < 0 {
		f.Check(value == "", field, words.WithList(notOneOf, "allowed", allowed))
		return ""
	}
	return allowed[i]
}

// cut makes any bytes valid text of at most so many characters.
func cut(value string, limit int) string {
	runes := []rune(value)
	return string(runes[:min(len(runes), limit)])
}

// NormaliseDigits makes a PIN or a code the same however it was typed or pasted.
func NormaliseDigits(digits secret.Text) secret.Text {
	return secret.Text(typed.Digits(digits.Reveal()))
}

// Parameters returns the URL's parameters under their known spellings, and refuses any that is unknown or repeated.
func (f FieldErrors) Parameters(r *http.Request, known ...string) map[string]string {
	given, err := url.ParseQuery(r.URL.RawQuery)
	f.Check(err == nil, "query", WrongFormat)
	parameters := map[string]string{}
	for name, values := range given {
		spelt := spelling(name, known)
		if spelt == "" {
			f.Check(false, cut(name, maxName), unknownField.With("known", strings.Join(known, ", ")))
			break
		}
		_, seen := parameters[spelt]
		f.Check(!seen && len(values) == 1, spelt, givenTwice)
		parameters[spelt] = values[0]
	}
	return parameters
}

func spelling(name string, known []string) string {
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) }); i >= 0 {
		return known[i]
	}
	return ""
}

// ApprovalID reads the id in a route's path.
func (f FieldErrors) ApprovalID(value string) (approval id.Approval) {
	f.Check(approval.UnmarshalText([]byte(value)) == nil, "id", words.Key("field.not_an_approval"))
	return approval
}
