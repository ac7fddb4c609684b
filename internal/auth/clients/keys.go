package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/go-jose/go-jose/v4"

	"pin.internal/identity/internal/auth/dpop"
)

const maxKeys = 10

// Keys are the public keys with which a client signs, instead of showing a secret.
type Keys []jose.JSONWebKey

// ParseKeys reads a JWK set, or one JWK. It leaves out the keys for encryption. Its errors quote nothing, as the file may be a private key.
func ParseKeys(text []byte) (keys Keys, _ error) {
	var set struct{ Keys []json.RawMessage }
	if json.Unmarshal(text, &set) != nil {
		return nil, errors.New(`want JSON of the form {"keys": [...]}, so convert a PEM key to a JWK first`)
	} else if set.Keys == nil {
		set.Keys = []json.RawMessage{text}
	}
	for i, one := range set.Keys {
		var key jose.JSONWebKey
		switch err := key.UnmarshalJSON(one); {
		case err != nil:
			return nil, fmt.Errorf("key %d is not a whole JWK of the type EC, RSA or OKP", i+1)
		case !key.IsPublic():
			return nil, fmt.Errorf("key %d is a private or shared one: give only the public half", i+1)
		case key.Use == "enc":
			continue
		}
		if _, err := dpop.ThumbprintOf(key); err != nil {
			return nil, fmt.Errorf("key %d: %w", i+1, err)
		}
		keys = append(keys, jose.JSONWebKey{Key: key.Key, KeyID: key.KeyID})
	}
	if len(keys) == 0 || len(keys) > maxKeys {
		return nil, fmt.Errorf("want 1 to %d keys for signing, but there are %d", maxKeys, len(keys))
	}
	return keys, nil
}

// Thumbprints name the keys, as RFC 7638 says.
func (k Keys) Thumbprints() (names []string) {
	for _, key := range k {
		names = append(names, nameOf(key))
	}
	slices.Sort(names)
	return names
}

// Only returns the keys that have one of some thumbprints.
func (k Keys) Only(thumbprints []string) Keys {
	return slices.DeleteFunc(slices.Clone(k), func(key jose.JSONWebKey) bool { return !slices.Contains(thumbprints, nameOf(key)) })
}

func nameOf(key jose.JSONWebKey) string {
	name, _ := dpop.ThumbprintOf(key) // it was checked when it was read
	return string(name)
}
