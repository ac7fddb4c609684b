package portable

import (
	"slices"

	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// Imported returns the event for a user that was checked.
func (u User) Imported(from events.Source, silently bool) *events.UserImported {
	var (
		codes    events.RecoveryCodes
		passkeys []events.WholePasskey
	)
	copy(codes[:], u.RecoveryCodes)
	for _, p := range u.Passkeys {
		passkeys = append(passkeys,
			events.WholePasskey{ID: passkey.IDOf(p.ID), Credential: p.Credential, Counter: p.Counter, AddedAt: p.AddedAt})
	}
	account := &events.UserImported{
		Source: from, Silent: silently, Status: u.Status, CreatedAt: u.CreatedAt, PhoneConfirmedAt: u.PhoneConfirmedAt,
		LastSignInAt: u.LastSignInAt, EmailConfirmed: u.EmailConfirmed && u.Email != "",
		Held: u.LegalHold, TwoFactor: u.TwoFactor, Strong: u.Strong, Phone: events.Private(u.Phone), Email: events.Private(u.Email),
		Public:  events.Private(events.PublicProfile{FirstName: u.FirstName, ReferrerURL: u.ReferrerURL}),
		PinHash: events.Private(u.PinHash), PasswordHash: events.Private(u.PasswordHash),
		Authenticator: events.Private(u.TOTP), RecoveryCodes: events.Private(codes), Claims: events.Private(events.Claims(u.Claims)),
	}
	if passkeys != nil {
		account.Passkeys = events.Private(&passkeys)
	}
	return account
}

// Exported is the reverse of Imported. Without secrets it leaves out every way of signing in but the number.
func Exported(userID id.User, account *events.UserImported, withSecrets bool) User {
	u := User{
		ID: userID, Phone: account.Phone.Value, PhoneConfirmedAt: account.PhoneConfirmedAt, Email: account.Email.Value,
		FirstName: account.Public.Value.FirstName, ReferrerURL: account.Public.Value.ReferrerURL,
		Status: account.Status, CreatedAt: account.CreatedAt, LegalHold: account.Held, TwoFactor: account.TwoFactor, Strong: account.Strong,
		LastSignInAt: account.LastSignInAt, Claims: []byte(account.Claims.Value), EmailConfirmed: account.EmailConfirmed,
	}
	if !withSecrets {
		return u
	}
	u.PinHash, u.PasswordHash, u.TOTP = account.PinHash.Value, account.PasswordHash.Value, account.Authenticator.Value
	u.RecoveryCodes = slices.DeleteFunc(slices.Clone(account.RecoveryCodes.Value[:]), id.RecoveryCode.IsZero)
	for _, p := range *account.Passkeys.Value {
		u.Passkeys = append(u.Passkeys, Passkey{p.Credential, p.Counter, p.AddedAt})
	}
	return u
}

// Outcome is what became of one user of an import.
type Outcome string

// The outcomes. In a dry run, Imported means that the user would be.
const (
	Imported        Outcome = "imported"
	AlreadyImported Outcome = "already-imported"
	Invalid         Outcome = "invalid"
	IDTaken         Outcome = "id-taken"
	PhoneTaken      Outcome = "phone-taken"
)

// Batch is the body of a request to import.
type Batch struct {
	Source  events.Source `json:"source"`
	Publish bool          `json:"publish"`
	DryRun  bool          `json:"dryRun"`
	Users   []User        `json:"users"`
}

// Result answers for one user of a Batch. Its Detail quotes no value.
type Result struct {
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail,omitempty"`
}

// Results is the answer to a Batch.
type Results struct {
	Items []Result `json:"items"`
	// DefaultCountry is that of a number without a country code.
	DefaultCountry phone.Country `json:"defaultCountry"`
}

// Page is a part of an export.
type Page struct {
	Items []User `json:"items"`
	// Damaged names the accounts that were left out, since their state cannot be trusted.
	Damaged    []id.User `json:"damaged"`
	NextCursor *string   `json:"nextCursor"`
}
