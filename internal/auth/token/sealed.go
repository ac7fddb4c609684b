package token

import (
	"encoding/json"

	"pin.internal/identity/internal/keys/seal"
)

// Seal returns a value as bytes that only this service can read or make, and only for the same purpose.
func Seal[T any](key *seal.Box, purpose string, value T) ([]byte, error) {
	plain, err := json.Marshal(value)
	return key.Seal(plain, purpose), err
}

// Unseal reads what Seal wrote.
func Unseal[T any](key *seal.Box, purpose string, sealed []byte) (value T, genuine bool) {
	plain, err := key.Open(sealed, purpose)
	return value, err == nil && json.Unmarshal(plain, &value) == nil
}
