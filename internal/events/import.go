package events

import (
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/phone"
)

// Source is the program or the format that an account was imported from.
type Source string

// The sources.
const (
	Keycloak Source = "keycloak"
	Supabase Source = "supabase"
	JSONL    Source = "jsonl"
)

// UserImported opens a user's stream with the whole account, as it stood at its source.
type UserImported struct {
	Source Source `json:"source"`
	// Silent keeps it from the users topic.
	Silent bool `json:"silent,omitzero"`

	Status           Status    `json:"status"`
	CreatedAt        time.Time `json:"createdAt,omitzero"`
	PhoneConfirmedAt time.Time `json:"phoneConfirmedAt,omitzero"`
	LastSignInAt     time.Time `json:"lastSignInAt,omitzero"`
	EmailConfirmed   bool      `json:"emailConfirmed,omitzero"`
	Held             bool      `json:"held,omitzero"`
	TwoFactor        bool      `json:"twoFactor,omitzero"`
	Strong           bool      `json:"strong,omitzero"`

	Phone         Personal[phone.Number]    `json:"phone,omitzero"`
	Public        Personal[PublicProfile]   `json:"card,omitzero"`
	Email         Personal[string]          `json:"email,omitzero"`
	PinHash       Personal[secret.Hash]     `json:"pinHash,omitzero"`
	PasswordHash  Personal[secret.Hash]     `json:"passwordHash,omitzero"`
	Authenticator Personal[Authenticator]   `json:"authenticator,omitzero"`
	RecoveryCodes Personal[RecoveryCodes]   `json:"recoveryCodes,omitzero"`
	Passkeys      Personal[*[]WholePasskey] `json:"passkeys,omitzero"`
	Claims        Personal[Claims]          `json:"claims,omitzero"`
}

// CredentialRehashed gives the service's own hash of a PIN or password that was imported. The secret is the same.
type CredentialRehashed struct {
	Method Method                `json:"method"`
	Hash   Personal[secret.Hash] `json:"hash,omitzero"`
}

func (*UserImported) about() About { return About{"UserImportedEvent", ProfileChange, noNotice} }
func (*CredentialRehashed) about() About {
	return About{"CredentialRehashedEvent", Consequence, noNotice}
}

func init() { register(&UserImported{}, &CredentialRehashed{}) }
