package passkey

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/protocol/webauthncose"

	"pin.internal/identity/internal/events"
)

// Verify checks a kept signature without a Site, and returns the origin on which it was made.
// It takes any relying party, since an authenticator uses a key for only one.
func Verify(kept events.Signature, challenge events.Digest) (origin string, _ error) {
	var (
		parts  [4][]byte
		client protocol.CollectedClientData
		data   protocol.AuthenticatorData
	)
	for i, text := range []string{kept.PublicKey, kept.AuthenticatorData, kept.ClientData, kept.Value} {
		parts[i], _ = encoding.DecodeString(text) // damaged text does not verify
	}
	public, rawData, rawClient, signature := parts[0], parts[1], parts[2], parts[3]
	key, err := webauthncose.ParsePublicKey(public)
	if err = cmp.Or(err, data.Unmarshal(rawData), json.Unmarshal(rawClient, &client)); err != nil {
		return "", errors.New("it is not a WebAuthn assertion")
	}
	clientHash := sha256.Sum256(rawClient)
	switch isGood, _ := webauthncose.VerifySignature(key, slices.Concat(rawData, clientHash[:]), signature); {
	case !isGood:
		return "", errors.New("the key has not made it")
	case client.Type != protocol.AssertCeremony || events.Digest(toBase64URL.Replace(client.Challenge)) != challenge:
		return "", errors.New("it is over something else")
	case !data.Flags.HasUserPresent() || !data.Flags.HasUserVerified():
		return "", errors.New("the authenticator has not verified its user")
	}
	return client.Origin, nil
}
