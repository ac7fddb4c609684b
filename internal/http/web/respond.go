package web

import (
	"encoding/json"
	"net/http"
)

// OK answers 200 with a JSON body.
func OK[T any](w http.ResponseWriter, body T) error {
	return WriteJSON(w, http.StatusOK, "application/json", body)
}

// NoContent answers 204, unless there is an error to return.
func NoContent(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// WriteJSON answers with a JSON body.
func WriteJSON[T any](w http.ResponseWriter, status int, contentType string, body T) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return Write(w, status, contentType, append(encoded, '\n'))
}

// Write answers with a body as it is.
func Write(w http.ResponseWriter, status int, contentType string, body []byte) error {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // nobody is left to tell if this fails
	return nil
}

// MapAll never returns nil, which JSON would write as null.
func MapAll[From, To any](all []From, convert func(From) To) []To {
	converted := make([]To, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}

// NeverNull makes a nil list an empty one.
func NeverNull[Item any](items []Item) []Item { return append([]Item{}, items...) }
