package events

import (
	"log/slog"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/id"
)

// Credential is what the service keeps of a passkey. Its id and its COSE key are in base64url.
type Credential struct {
	ID        string `json:"id"`
	PublicKey string `json:"publicKey"`
	// Synced says that it may be copied between the person's devices.
	Synced bool   `json:"synced,omitzero"`
	Name   string `json:"name,omitempty"`
}

// WholePasskey is one that comes with an import, or stays through a reset.
type WholePasskey struct {
	ID         id.Passkey `json:"id"`
	Credential Credential `json:"credential"`
	Counter    uint32     `json:"counter,omitzero"`
	AddedAt    time.Time  `json:"addedAt,omitzero"`
	LastUsedAt time.Time  `json:"lastUsedAt,omitzero"`
}

// PasskeyAdded registers a passkey, and uses up the challenge that it answered.
type PasskeyAdded struct {
	ID         id.Passkey           `json:"id"`
	Credential Personal[Credential] `json:"credential,omitzero"`
	Counter    uint32               `json:"counter,omitzero"`
	Challenge  Ticket               `json:"challenge"`
	// Key is the digest of its public key. Earlier releases stored none.
	Key Digest `json:"key,omitzero"`
}

// PasskeyPinned puts the digest of a public key into the log, for a passkey that came without one: by an import, an undo or an
// earlier release.
type PasskeyPinned struct {
	ID  id.Passkey `json:"id"`
	Key Digest     `json:"key"`
}

// PasskeyRenamed changes what a passkey is listed as.
type PasskeyRenamed struct {
	ID   id.Passkey       `json:"id"`
	Name Personal[string] `json:"name,omitzero"`
}

// PasskeyRemoved stops a passkey from signing in.
type PasskeyRemoved struct {
	ID id.Passkey `json:"id"`
}

// PasskeyCloned is a right signature that was refused, because its counter shows that the key has a copy.
type PasskeyCloned struct {
	ID        id.Passkey `json:"id"`
	Challenge Ticket     `json:"challenge"`
}

// Authenticator is what an authenticator app was given. It prints and logs as [redacted].
type Authenticator struct {
	Secret string `json:"secret"` // in base32
	// Only an imported app sets these. Left out, they mean six digits every 30 seconds by SHA-1.
	Algorithm TOTPAlgorithm `json:"algorithm,omitzero"`
	Digits    int           `json:"digits,omitzero"`
	Period    int64         `json:"period,omitzero"` // in seconds
}

func (a Authenticator) String() string { return secret.Text(a.Secret).String() }

// GoString covers %#v.
func (a Authenticator) GoString() string { return a.String() }

// LogValue covers slog.
func (a Authenticator) LogValue() slog.Value { return slog.StringValue(a.String()) }

// TOTPAlgorithm is the hash behind an app's codes.
type TOTPAlgorithm string

// The algorithms of RFC 6238.
const (
	SHA1   TOTPAlgorithm = "SHA1"
	SHA256 TOTPAlgorithm = "SHA256"
	SHA512 TOTPAlgorithm = "SHA512"
)

// TOTPOffered holds a secret that counts for nothing until a code confirms it.
type TOTPOffered struct {
	Authenticator Personal[Authenticator] `json:"authenticator,omitzero"`
}

// TOTPSet sets or replaces the authenticator app. Step is that of the code which confirmed it.
type TOTPSet struct {
	Authenticator Personal[Authenticator] `json:"authenticator,omitzero"`
	Step          int64                   `json:"step,omitzero"`
}

// TOTPRemoved stops the authenticator app's codes from working.
type TOTPRemoved struct{}

// RecoveryCodes are digests. A zero one is used up.
type RecoveryCodes [10]id.RecoveryCode

// StrongSignInSet turns strong sign-in on, with new recovery codes. Or it turns it off, and removes them and the authenticator app.
type StrongSignInSet struct {
	Enabled       bool                    `json:"enabled"`
	RecoveryCodes Personal[RecoveryCodes] `json:"recoveryCodes,omitzero"`
}

func (*PasskeyAdded) about() About   { return About{"PasskeyAddedEvent", SecurityChange, "PasskeyAdded"} }
func (*PasskeyPinned) about() About  { return About{"PasskeyPinnedEvent", Consequence, noNotice} }
func (*PasskeyRenamed) about() About { return About{"PasskeyRenamedEvent", ProfileChange, noNotice} }
func (*PasskeyRemoved) about() About {
	return About{"PasskeyRemovedEvent", SecurityChange, "PasskeyRemoved"}
}
func (*PasskeyCloned) about() About { return About{"PasskeyClonedEvent", Failure, "PasskeyCloned"} }
func (*TOTPRemoved) about() About   { return About{"TotpRemovedEvent", Consequence, "TotpRemoved"} }
func (*TOTPOffered) about() About   { return About{"TotpOfferedEvent", Attempt, noNotice} }
func (*TOTPSet) about() About       { return About{"TotpSetEvent", Consequence, "TotpSet"} }
func (e *StrongSignInSet) about() About {
	return About{"StrongSignInSetEvent", SecurityChange, switched("StrongSignIn", e.Enabled)}
}

func init() {
	register(&PasskeyAdded{}, &PasskeyPinned{}, &PasskeyRenamed{}, &PasskeyRemoved{}, &PasskeyCloned{})
	register(&TOTPRemoved{}, &TOTPOffered{}, &TOTPSet{}, &StrongSignInSet{})
}
