package events

import "pin.internal/identity/internal/id"

// Credential is what the service keeps of a passkey. Its id and its COSE key are in base64url.
type Credential struct {
	ID        string `json:"id"`
	PublicKey string `json:"publicKey"`
	// Synced says that it may be copied between the person's devices.
	Synced bool   `json:"synced,omitzero"`
	Name   string `json:"name,omitempty"`
}

// PasskeyAdded registers a passkey, and uses up the challenge that it answered.
type PasskeyAdded struct {
	ID         id.Passkey           `json:"id"`
	Credential Personal[Credential] `json:"credential,omitzero"`
	Counter    uint32               `json:"counter,omitzero"`
	Challenge  Ticket               `json:"challenge"`
}

// PasskeyRemoved stops a passkey from signing in.
type PasskeyRemoved struct {
	ID id.Passkey `json:"id"`
}

// Authenticator is what an authenticator app was given: a secret in base32, for six digits every 30 seconds by SHA-1.
type Authenticator struct {
	Secret string `json:"secret"`
}

// TOTPOffered holds a secret that counts for nothing until a code confirms it.
type TOTPOffered struct {
	Authenticator Personal[Authenticator] `json:"authenticator,omitzero"`
}

// TOTPSet sets or replaces the authenticator app. Step is that of the code which confirmed it.
type TOTPSet struct {
	Authenticator Personal[Authenticator] `json:"authenticator,omitzero"`
	Step          int64                   `json:"step,omitzero"`
}

// RecoveryCodes are digests. A zero one is used up.
type RecoveryCodes [10]id.RecoveryCode

// StrongSignInSet turns strong sign-in on, with new recovery codes. Or it turns it off, and removes them and the authenticator app.
type StrongSignInSet struct {
	Enabled       bool                    `json:"enabled"`
	RecoveryCodes Personal[RecoveryCodes] `json:"recoveryCodes,omitzero"`
}

func (*PasskeyAdded) storedName() string    { return "PasskeyAddedEvent" }
func (*PasskeyRemoved) storedName() string  { return "PasskeyRemovedEvent" }
func (*TOTPOffered) storedName() string     { return "TotpOfferedEvent" }
func (*TOTPSet) storedName() string         { return "TotpSetEvent" }
func (*StrongSignInSet) storedName() string { return "StrongSignInSetEvent" }
