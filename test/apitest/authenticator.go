package apitest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/protocol/webauthncbor"
	"github.com/go-webauthn/webauthn/protocol/webauthncose"
)

// Passkey stands in for an authenticator with one synced passkey, whose counter stays 0.
type Passkey struct {
	Domain, Origin string
	// Unverified makes it skip the check of its user.
	Unverified bool
	// Local makes it say that its key cannot be copied.
	Local bool

	key    *ecdsa.PrivateKey
	id     []byte
	userID string
}

type passkeyOptions struct {
	PublicKey struct {
		Challenge string
		User      struct{ ID string }
	}
}

var base64URL = base64.RawURLEncoding.EncodeToString

// ID is the credential's.
func (p *Passkey) ID() string { return base64URL(p.id) }

// Create answers the options for a new passkey with the body that adds it.
func (p *Passkey) Create(options []byte) string {
	asked, clientData := p.read(options, protocol.CreateCeremony)
	p.key, p.id, p.userID = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), []byte(rand.Text()), asked.PublicKey.User.ID
	point := must(p.key.PublicKey.Bytes())
	key := must(webauthncbor.Marshal(webauthncose.EC2PublicKeyData{
		PublicKeyData: webauthncose.PublicKeyData{KeyType: int64(webauthncose.EllipticKey), Algorithm: int64(webauthncose.AlgES256)},
		Curve:         int64(webauthncose.P256), XCoord: point[1:33], YCoord: point[33:],
	}))
	attestation := must(webauthncbor.Marshal(struct {
		Format    string   `cbor:"fmt"`
		Statement struct{} `cbor:"attStmt"`
		Data      []byte   `cbor:"authData"`
	}{Format: "none", Data: slices.Concat(p.data(protocol.FlagAttestedCredentialData), make([]byte, 17), []byte{byte(len(p.id))}, p.id,
		key)}))
	return p.body(Object("clientDataJSON", base64URL(clientData), "attestationObject", base64URL(attestation)))
}

// Sign answers the options for a sign-in with the body that signs in, or steps up.
func (p *Passkey) Sign(options []byte) string {
	_, clientData := p.read(options, protocol.AssertCeremony)
	data, clientHash := p.data(0), sha256.Sum256(clientData)
	signed := sha256.Sum256(slices.Concat(data, clientHash[:]))
	return p.body(Object("clientDataJSON", base64URL(clientData), "authenticatorData", base64URL(data), "userHandle", p.userID,
		"signature", base64URL(must(ecdsa.SignASN1(rand.Reader, p.key, signed[:])))))
}

func (p *Passkey) read(options []byte, ceremony protocol.CeremonyType) (asked passkeyOptions, clientData []byte) {
	_ = json.Unmarshal(options, &asked) // bad options get an answer that is refused
	return asked, []byte(Object("type", string(ceremony), "challenge", asked.PublicKey.Challenge, "origin", p.Origin))
}

func (p *Passkey) data(flags protocol.AuthenticatorFlags) []byte {
	if !p.Local {
		flags |= protocol.FlagBackupEligible | protocol.FlagBackupState
	}
	if flags |= protocol.FlagUserPresent; !p.Unverified {
		flags |= protocol.FlagUserVerified
	}
	domain := sha256.Sum256([]byte(p.Domain))
	return append(domain[:], byte(flags), 0, 0, 0, 0)
}

func (p *Passkey) body(response string) string {
	return `{"credential": {"type": "public-key", "id": "` + p.ID() + `", "rawId": "` + p.ID() + `", "response": ` + response + `}}`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
