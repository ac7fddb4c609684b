// Package portable is the form in which a user enters or leaves the service: one line of a jsonl file, and one item of an import or export.
package portable

import (
	"encoding/json"
	"log/slog"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// User needs only an id and a phone. It marshals whole, but prints and logs as its id.
type User struct {
	ID               id.User         `json:"id"`
	Phone            phone.Number    `json:"phone"`
	PhoneConfirmedAt time.Time       `json:"phoneConfirmedAt,omitzero"`
	FirstName        string          `json:"firstName,omitzero"`
	LastName         string          `json:"lastName,omitzero"`
	ReferrerURL      string          `json:"referrerUrl,omitzero"`
	Email            string          `json:"email,omitzero"`
	EmailConfirmed   bool            `json:"emailConfirmed,omitzero"`
	Status           events.Status   `json:"status,omitzero"`
	CreatedAt        time.Time       `json:"createdAt,omitzero"`
	LastSignInAt     time.Time       `json:"lastSignInAt,omitzero"`
	LegalHold        bool            `json:"legalHold,omitzero"`
	Claims           json.RawMessage `json:"claims,omitempty"`

	// TwoFactor asks for an SMS code after the password. Strong asks for the app, a passkey or a recovery code after any first factor.
	TwoFactor bool `json:"twoFactor,omitzero"`
	Strong    bool `json:"strongSignIn,omitzero"`

	PinHash      secret.Hash          `json:"pinHash,omitzero"`
	PasswordHash secret.Hash          `json:"passwordHash,omitzero"`
	TOTP         events.Authenticator `json:"totp,omitzero"`
	// RecoveryCodes are the digests of those that are left. They depend on no key of the service.
	RecoveryCodes []id.RecoveryCode `json:"recoveryCodes,omitempty"`
	Passkeys      []Passkey         `json:"passkeys,omitempty"`
}

// Passkey works only where the relying party has the same domain.
type Passkey struct {
	events.Credential
	Counter uint32    `json:"counter,omitzero"`
	AddedAt time.Time `json:"addedAt,omitzero"`
}

func (u User) String() string { return "user " + u.ID.String() }

// GoString covers %#v.
func (u User) GoString() string { return u.String() }

// LogValue covers slog.
func (u User) LogValue() slog.Value { return slog.StringValue(u.String()) }
