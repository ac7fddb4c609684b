package httpapi

import (
	"encoding/json"
	"net/http"
)

func ok[T any](w http.ResponseWriter, body T) error {
	return writeJSON(w, http.StatusOK, "application/json", body)
}

func noContent(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func writeJSON[T any](w http.ResponseWriter, status int, contentType string, body T) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return write(w, status, contentType, append(encoded, '\n'))
}

func write(w http.ResponseWriter, status int, contentType string, body []byte) error {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // nobody is left to tell if this fails
	return nil
}

// mapAll never returns nil, which JSON would write as null.
func mapAll[From, To any](all []From, convert func(From) To) []To {
	converted := make([]To, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}

// orNull makes a zero value JSON's null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
