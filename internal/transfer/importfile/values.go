package importfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"pin.internal/identity/internal/platform/id"
)

var (
	errNotATime = errors.New("not a time such as 2024-01-31T09:30:00Z: a spreadsheet may have rewritten it")
	timeLayouts = []string{"2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", time.DateTime, time.DateOnly}
	// plainName is short and has no dollar sign, so it is not a hash that has strayed into a name.
	plainName = regexp.MustCompile(`^[\w ./-]{1,48}$`)

	// anySpelling takes first_name for firstName. Text that is not UTF-8 is left for the user's check to judge.
	anySpelling = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true),
		json.WithUnmarshalers(json.JoinUnmarshalers(
			json.UnmarshalFromFunc(unmarshalTime), json.UnmarshalFunc(unmarshalWhole[int]), json.UnmarshalFunc(unmarshalWhole[int64]))))
)

// parseTime reads RFC 3339 and what Postgres writes. No zone means UTC, and no text the zero time.
func parseTime(text string) (time.Time, error) {
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.Replace(text, "T", " ", 1)); err == nil || text == "" {
			return t, nil
		}
	}
	return time.Time{}, errNotATime
}

func unmarshalTime(from *jsontext.Decoder, t *time.Time) (err error) {
	var text string
	if json.UnmarshalDecode(from, &text) != nil {
		return errNotATime
	}
	*t, err = parseTime(text)
	return err
}

// unmarshalWhole takes a number in quotes too, as scripts that start from a CSV file write it.
func unmarshalWhole[T int | int64](value []byte, into *T) error {
	return json.Unmarshal(bytes.Trim(value, `"`), into)
}

// unmarshal words its own errors, since the library's may quote a secret.
func unmarshal[T any](data []byte, into *T, options ...json.Options) error {
	err := json.Unmarshal(data, into, append(options, anySpelling)...)
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, jsontext.ErrDuplicateName):
		return errors.New("a field is given twice")
	case !isSemantic:
		return errors.New("not valid JSON")
	case semantic.JSONPointer == "":
		return errors.New("not a JSON object")
	}
	field := shown(strings.TrimPrefix(string(semantic.JSONPointer), "/"))
	for _, cause := range []error{json.ErrUnknownName, errNotATime, id.ErrMalformed} {
		if errors.Is(err, cause) {
			return fmt.Errorf("%s: %w", field, cause)
		}
	}
	return fmt.Errorf("%s: the wrong kind of value, such as a number for a text", field)
}

// shown returns a name from the file, if it is fit for a report.
func shown(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return "(unreadable)"
}

// bareName makes phoneNumber, phone_number and Phone Number the same.
func bareName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func isTrue(text string) bool {
	return slices.Contains([]string{"t", "true", "yes", "1"}, bareName(text))
}

func isFalse(text string) bool {
	return slices.Contains([]string{"", "f", "false", "no", "0"}, bareName(text))
}

func (r *Row) setID(text string) error {
	if text != "" && r.User.ID.UnmarshalText([]byte(text)) != nil {
		return fmt.Errorf("id: %w, so it cannot be kept", id.ErrMalformed)
	}
	return nil
}
