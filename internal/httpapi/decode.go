package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"pin.internal/identity/internal/fault"
)

const (
	maxBodySize = 64 << 10
	bodyField   = "body"
)

var (
	notAnObject  = text{"Ожидается один JSON-объект в UTF-8", "Must be one JSON object in UTF-8"}
	wrongType    = text{"Неверный тип значения", "The value has the wrong type"}
	unknownField = text{"Неизвестное поле; допустимы: [%s]", "Unknown field; the known ones are: [%s]"}
	givenTwice   = text{"Указано дважды", "Given twice"}
)

// decode reads a JSON object, ignoring unknown fields. An empty body, or null, is an empty object.
func decode[Form any](r *http.Request, form *Form) error {
	body, err := readObject(r, false)
	if err != nil {
		return err
	}
	return unmarshal(body, form)
}

// decodeStrictly refuses unknown and repeated fields: a misspelt sessionId must not revoke everything.
func decodeStrictly[Form any](r *http.Request, form *Form, known ...string) error {
	body, err := readObject(r, true)
	if err != nil {
		return err
	}
	if err := unmarshal(body, form); err != nil {
		return err
	}
	var names []string
	fields := json.NewDecoder(bytes.NewReader(body))
	for _, err = fields.Token(); err == nil && fields.More(); err = fields.Decode(new(json.RawMessage)) {
		key, _ := fields.Token()
		name, _ := key.(string)
		names = append(names, name)
	}
	return checkNames(names, known).err()
}

// parameters returns the URL's parameters under their known spellings, and refuses any others.
func (f findings) parameters(r *http.Request, known ...string) map[string]string {
	given, err := url.ParseQuery(r.URL.RawQuery)
	f.check(err == nil, "query", wrongFormat)
	var names []string
	parameters := map[string]string{}
	for name, values := range given {
		names = append(names, slices.Repeat([]string{name}, len(values))...)
		parameters[spelling(name, known)] = values[0]
	}
	maps.Copy(f, checkNames(names, known))
	return parameters
}

func checkNames(names, known []string) findings {
	seen := map[string]bool{}
	for _, name := range names {
		switch spelt := spelling(name, known); {
		case spelt == "":
			return findings{cut(name, 64): unknownField.with(strings.Join(known, ", "))}
		case seen[spelt]:
			return findings{spelt: givenTwice}
		default:
			seen[spelt] = true
		}
	}
	return nil
}

func spelling(name string, known []string) string {
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) }); i >= 0 {
		return known[i]
	}
	return ""
}

func readObject(r *http.Request, strict bool) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fault.BodyTooLarge
	}
	if body = bytes.TrimSpace(body); err == nil && (len(body) == 0 || string(body) == "null" && !strict) {
		return []byte("{}"), nil
	}
	// encoding/json would mend broken UTF-8, making different passwords the same.
	if err != nil || body[0] != '{' || !utf8.Valid(body) {
		return nil, findings{bodyField: notAnObject}
	}
	return body, nil
}

func unmarshal[Form any](body []byte, form *Form) error {
	err := json.Unmarshal(body, form)
	if mismatch, named := errors.AsType[*json.UnmarshalTypeError](err); named {
		return findings{mismatch.Field: wrongType}
	}
	if err != nil {
		return findings{bodyField: notAnObject}
	}
	return nil
}

// optionalBool takes "" as absent, like every other optional field.
type optionalBool bool

func (b *optionalBool) UnmarshalJSON(data []byte) error {
	if string(data) == `""` {
		return nil
	}
	return json.Unmarshal(data, (*bool)(b))
}
