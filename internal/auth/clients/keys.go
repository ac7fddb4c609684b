package clients

import (
	"bytes"
	"crypto/ed25519"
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
	err := json.Unmarshal(text, &set)
	switch broken, isBroken := errors.AsType[*json.SyntaxError](err); {
	case bytes.Contains(text, []byte("-----BEGIN")):
		return nil, errors.New("this is PEM: convert the public key to a JWK")
	case isBroken:
		return nil, fmt.Errorf("want JSON, but line %d is not valid", 1+bytes.Count(text[:broken.Offset], []byte("\n")))
	case err != nil:
		return nil, errors.New(`want JSON of the form {"keys": [...]}`)
	case set.Keys == nil:
		set.Keys = []json.RawMessage{text}
	}
	for i, one := range set.Keys {
		var (
			label keyLabel
			key   jose.JSONWebKey
		)
		switch err := errors.Join(json.Unmarshal(one, &label), key.UnmarshalJSON(one)); {
		case label.Private+label.Shared != "":
			return nil, fmt.Errorf("key %d is a private or shared one: give only the public half", i+1)
		case !label.isForSigning():
			continue
		case err != nil:
			return nil, fmt.Errorf("key %d is not a whole JWK of the type EC, RSA or OKP", i+1)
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

// keyLabel is read apart from the key, since the library does not know every kind of key for encryption.
type keyLabel struct {
	Use        string   `json:"use"`
	Operations []string `json:"key_ops"`
	Private    string   `json:"d"`
	Shared     string   `json:"k"`
}

func (l keyLabel) isForSigning() bool {
	return l.Use != "enc" && (len(l.Operations) == 0 || slices.Contains(l.Operations, "verify") || slices.Contains(l.Operations, "sign"))
}

// LostKeys shuts a client out until it is given its keys again. Nobody has the private half.
func LostKeys() Keys {
	public, _, _ := ed25519.GenerateKey(nil) // the system's randomness does not fail
	return Keys{{Key: public, KeyID: "lost"}}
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
