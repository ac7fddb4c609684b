package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"unicode/utf8"

	"pin.internal/identity/internal/fault"
)

const (
	maxBodySize = 64 << 10
	bodyField   = "body"
)

var (
	notAnObject = text{"Ожидается один JSON-объект в UTF-8", "Must be one JSON object in UTF-8"}
	wrongType   = text{"Неверный тип значения", "The value has the wrong type"}
)

// decode reads a JSON object, ignoring unknown fields. An empty body, or null, is an empty object.
func decode[Form any](r *http.Request, form *Form) error {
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
		return nil, findings{bodyField: notAnObject}
	}
	body = bytes.TrimSpace(body)
	if len(body) == 0 {
		return []byte("{}"), nil
	}
	return body, nil
}

func unmarshal[Form any](body []byte, form *Form) error {
	// encoding/json would mend broken UTF-8, making different passwords the same.
	if body[0] != '{' || !utf8.Valid(body) {
		return findings{bodyField: notAnObject}
	}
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
