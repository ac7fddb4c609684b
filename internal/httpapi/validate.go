package httpapi

import (
	"encoding"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/phone"
)

var (
	required    = text{"Обязательное поле", "Required"}
	tooLong     = text{"Не длиннее %d символов", "At most %d characters"}
	notText     = text{"Содержит управляющие символы или не UTF-8", "Holds control characters, or is not UTF-8"}
	notAPhone   = text{"Неверный номер телефона", "Not a valid phone number"}
	notAGUID    = text{"Ожидается GUID", "Must be a GUID"}
	emptyGUID   = text{"Пустой GUID недопустим", "Must not be the empty GUID"}
	outOfRange  = text{"Ожидается целое число от %d до %d", "Must be a whole number from %d to %d"}
	notOneOf    = text{"Допустимые значения: %v", "Must be one of %v"}
	wrongFormat = text{"Неверный формат", "Malformed"}
)

// findings collects what is wrong with a request, by field, so that the caller hears all of it at once.
type findings map[string]text

func (f findings) Error() string { return string(fault.Validation) }

func (f findings) Unwrap() error { return fault.Validation }

func (f findings) err() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

// check records message unless the condition holds. A field keeps its first finding.
func (f findings) check(holds bool, field string, message text) {
	if _, found := f[field]; !holds && !found {
		f[field] = message
	}
}

func (f findings) maxLength(field, value string, limit int) {
	f.check(utf8.RuneCountInString(value) <= limit, field, tooLong.with(limit))
}

// line returns an optional one-line text, trimmed.
func (f findings) line(field, value string, limit int) string {
	value = strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	f.maxLength(field, value, limit)
	f.check(utf8.ValidString(value) && !strings.ContainsFunc(value, unicode.IsControl), field, notText)
	return value
}

func (f findings) phone(value string) phone.Number {
	const field = "phoneNumber"
	f.check(value != "", field, required)
	f.maxLength(field, value, 32)
	number, err := phone.Parse(strings.TrimSpace(value))
	f.check(err == nil, field, notAPhone)
	return number
}

type guid interface {
	encoding.TextUnmarshaler
	IsZero() bool
}

func (f findings) guid(field, value string, into guid) {
	f.check(into.UnmarshalText([]byte(value)) == nil, field, notAGUID)
}

func (f findings) requiredGUID(field, value string, into guid) {
	f.check(value != "", field, required)
	f.guid(field, value, into)
	f.check(!into.IsZero(), field, emptyGUID)
}

func (f findings) optionalGUID(field, value string, into guid) {
	if value != "" {
		f.requiredGUID(field, value, into)
	}
}

func (f findings) number(field, value string, least, most, otherwise int) int {
	if value == "" {
		return otherwise
	}
	n, err := strconv.Atoi(value)
	f.check(err == nil && least <= n && n <= most, field, outOfRange.with(least, most))
	return n
}

func (f findings) seconds(field, value string, least, most, otherwise time.Duration) time.Duration {
	return time.Duration(f.number(field, value, wholeSeconds(least), wholeSeconds(most), wholeSeconds(otherwise))) * time.Second
}

// oneOf returns the allowed value that matches in any letter case, or none for an empty one.
func oneOf[T ~string](f findings, field, value string, allowed []T) T {
	i := slices.IndexFunc(allowed, func(a T) bool { return strings.EqualFold(string(a), value) })
	if i < 0 {
		f.check(value == "", field, notOneOf.with(allowed))
		return ""
	}
	return allowed[i]
}

// cut makes any bytes valid text of at most so many characters.
func cut(value string, limit int) string {
	runes := []rune(value)
	return string(runes[:min(len(runes), limit)])
}
