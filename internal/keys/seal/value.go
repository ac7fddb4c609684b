package seal

import (
	"encoding/base64"
	"encoding/json"
)

// Wrap returns a value as bytes that only this service can read or make, and only for the same purpose.
func Wrap[T any](key *Box, purpose string, value T) ([]byte, error) {
	plain, err := json.Marshal(value)
	return key.Seal(plain, purpose), err
}

// Unwrap reads what Wrap wrote.
func Unwrap[T any](key *Box, purpose string, sealed []byte) (value T, genuine bool) {
	plain, err := key.Open(sealed, purpose)
	return value, err == nil && json.Unmarshal(plain, &value) == nil
}

// WrapText seals a value as text that fits into a URL or a cookie.
func WrapText[T any](key *Box, purpose string, value T) (string, error) {
	sealed, err := Wrap(key, purpose, value)
	return base64.RawURLEncoding.EncodeToString(sealed), err
}

// UnwrapText reads what WrapText wrote.
func UnwrapText[T any](key *Box, purpose, text string) (_ T, genuine bool) {
	sealed, _ := base64.RawURLEncoding.DecodeString(text) // damaged text does not open
	return Unwrap[T](key, purpose, sealed)
}
