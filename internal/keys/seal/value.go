package seal

import (
	"encoding/json"
)

// Wrap returns a value as bytes that only this service can read or make, and only for the same purpose.
func Wrap[T any](key *Box, purpose string, value T) ([]byte, error) {
	plain, err := json.Marshal(value)
	return key.Seal(plain, purpose), err
}

// Unwrap reads what Seal wrote.
func Unwrap[T any](key *Box, purpose string, sealed []byte) (value T, genuine bool) {
	plain, err := key.Open(sealed, purpose)
	return value, err == nil && json.Unmarshal(plain, &value) == nil
}
