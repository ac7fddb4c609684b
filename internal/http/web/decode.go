package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"pin.internal/identity/internal/platform/fault"
)

const (
	maxBodySize = 64 << 10
	// BodyField names the body as a whole in a finding.
	BodyField = "body"
)

var (
	notAnObject = Text{"Ожидается один JSON-объект в UTF-8", "Must be one JSON object in UTF-8"}
	wrongType   = Text{"Неверный тип значения", "The value has the wrong type"}
)

// Decode reads a JSON object, ignoring unknown fields. An empty body, or null, is an empty object.
func Decode[Form any](r *http.Request, form *Form) error {
	body, err := readBody(r)
	if err != nil || string(body) == "null" {
		return err
	}
	return unmarshal(body, form)
}

// readBody never returns an empty one.
func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fault.BodyTooLarge
	}
	if err != nil {
		return nil, Findings{BodyField: notAnObject}
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))) // some Windows tools start with a BOM
	if len(body) == 0 {
		return []byte("{}"), nil
	}
	return body, nil
}

func unmarshal[Form any](body []byte, form *Form) error {
	// encoding/json would mend broken UTF-8, making different passwords the same.
	if body[0] != '{' || !utf8.Valid(body) {
		return Findings{BodyField: notAnObject}
	}
	err := json.Unmarshal(body, form)
	if mismatch, named := errors.AsType[*json.UnmarshalTypeError](err); named {
		return Findings{mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]: wrongType} // after the name of any embedded form
	}
	if err != nil {
		return Findings{BodyField: notAnObject}
	}
	return nil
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
