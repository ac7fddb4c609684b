package web

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/words"
)

const (
	maxBodySize = 64 << 10
	maxName     = 64
	// BodyField names the body as a whole in FieldErrors.
	BodyField = "body"
)

var (
	notAnObject  = words.Key("field.not_an_object")
	unknownField = words.Key("field.unknown")
	givenTwice   = words.Key("field.given_twice")
	wrongType    = words.Key("field.wrong_type")
)

// Decode reads a JSON object, ignoring unknown fields. An empty body, or null, is an empty object.
func Decode[Form any](r *http.Request, form *Form) error {
	body, err := readBody(r)
	if err != nil || string(body) == "null" {
		return err
	}
	return unmarshal(body, form, jsontext.AllowDuplicateNames(true))
}

// readBody never returns an empty one.
func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fault.BodyTooLarge
	}
	if err != nil {
		return nil, FieldErrors{BodyField: notAnObject}
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))) // some Windows tools start with a BOM
	if len(body) == 0 {
		return []byte("{}"), nil
	}
	return body, nil
}

// DecodeStrictly is Decode for a body that may have only the form's fields, each once, and may not be null.
// So a misspelt sessionId cannot revoke everything.
func DecodeStrictly[Form any](r *http.Request, form *Form) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	return unmarshal(body, form, json.RejectUnknownMembers(true))
}

// asPeopleSend takes names in any letter case, and half of a surrogate pair as one odd character.
var asPeopleSend = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true), jsonv1.MatchCaseSensitiveDelimiter(true), jsontext.AllowInvalidUTF8(true))

func unmarshal[Form any](body []byte, form *Form, option json.Options) error {
	if body[0] != '{' || !utf8.Valid(body) { // mending broken UTF-8 would make different passwords the same
		return FieldErrors{BodyField: notAnObject}
	}
	err := json.Unmarshal(body, form, asPeopleSend, option)
	if err == nil {
		return nil
	}
	known := namesIn(reflect.TypeFor[Form]())
	fieldAt := func(at jsontext.Pointer) string {
		name, _, _ := strings.Cut(strings.TrimPrefix(string(at), "/"), "/")
		return cmp.Or(spelling(name, known), cut(at.LastToken(), maxName))
	}
	if repeat, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return FieldErrors{fieldAt(repeat.JSONPointer): givenTwice}
	}
	switch misfit, named := errors.AsType[*json.SemanticError](err); {
	case !named:
		return FieldErrors{BodyField: notAnObject}
	case errors.Is(err, json.ErrUnknownName):
		return FieldErrors{fieldAt(misfit.JSONPointer): unknownField.With("known", strings.Join(known, ", "))}
	default:
		return FieldErrors{fieldAt(misfit.JSONPointer): wrongType}
	}
}

func namesIn(form reflect.Type) (names []string) {
	for _, field := range reflect.VisibleFields(form) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// OptionalBool takes "" as absent, like every other optional field.
type OptionalBool bool

// UnmarshalJSON implements json.Unmarshaler.
func (b *OptionalBool) UnmarshalJSON(data []byte) error {
	if string(data) == `""` {
		return nil
	}
	return json.Unmarshal(data, (*bool)(b))
}
