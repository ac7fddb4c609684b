package web

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Admin routes refuse unknown and repeated names: a misspelt sessionId must not revoke everything.
var (
	unknownField = Text{"Неизвестное поле; допустимы: [%s]", "Unknown field; the known ones are: [%s]"}
	givenTwice   = Text{"Указано дважды", "Given twice"}
)

// DecodeStrictly is decode for a body that may have only the known fields, and may not be null.
func DecodeStrictly[Form any](r *http.Request, form *Form, known ...string) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	if err := unmarshal(body, form); err != nil {
		return err
	}
	return checkNames(fieldNames(body), known).Err()
}

// fieldNames lists the keys of a valid JSON object, with the repeats that a map would hide.
func fieldNames(object []byte) (names []string) {
	fields := json.NewDecoder(bytes.NewReader(object))
	for _, err := fields.Token(); err == nil && fields.More(); err = fields.Decode(new(json.RawMessage)) {
		key, _ := fields.Token()
		name, _ := key.(string)
		names = append(names, name)
	}
	return names
}

// NoParameters refuses a URL with any parameter.
func (f Findings) NoParameters(r *http.Request) { f.Parameters(r) }

// Parameters returns the URL's parameters under their known spellings, and refuses any others.
func (f Findings) Parameters(r *http.Request, known ...string) map[string]string {
	given, err := url.ParseQuery(r.URL.RawQuery)
	f.Check(err == nil, "query", WrongFormat)
	var names []string
	parameters := map[string]string{}
	for name, values := range given {
		names = append(names, slices.Repeat([]string{name}, len(values))...)
		parameters[spelling(name, known)] = values[0]
	}
	maps.Copy(f, checkNames(names, known))
	return parameters
}

func checkNames(names, known []string) Findings {
	seen := map[string]bool{}
	for _, name := range names {
		switch spelt := spelling(name, known); {
		case spelt == "":
			return Findings{cut(name, 64): unknownField.With(strings.Join(known, ", "))}
		case seen[spelt]:
			return Findings{spelt: givenTwice}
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
