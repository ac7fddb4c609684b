package sms

import (
	"fmt"
	"regexp"
	"strings"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/phone"
)

var codeShape = regexp.MustCompile(`^[0-9]{6}$`)

// TestNumbers sign in with a fixed code, and get no SMS.
type TestNumbers map[phone.Number]secret.Text

// ParseTestNumbers reads a list such as +79990000001:123456,+79990000002:654321. Its errors never quote a code.
func ParseTestNumbers(list string) (TestNumbers, error) {
	numbers := TestNumbers{}
	for i, entry := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) {
		numberText, code, _ := strings.Cut(entry, ":")
		number, err := phone.Parse(numberText, "")
		if code = strings.TrimSpace(code); err != nil || !codeShape.MatchString(code) {
			return nil, fmt.Errorf("entry %d is not a valid number with its + and country code, a colon and six digits", i+1)
		}
		if _, listed := numbers.CodeOf(number); listed {
			return nil, fmt.Errorf("%s is listed twice", number)
		}
		numbers[number.Canonical()] = secret.Text(code)
	}
	return numbers, nil
}

// CodeOf returns the code of a test number.
func (t TestNumbers) CodeOf(number phone.Number) (code secret.Text, listed bool) {
	code, listed = t[number.Canonical()]
	return code, listed
}
