package user

import (
	"cmp"
	"errors"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// Why an account cannot be imported.
var (
	ErrImported = errors.New("it was imported before")
	ErrIDTaken  = errors.New("another account has this id, or had it and was erased")
)

// Import opens an account that comes from elsewhere. It never touches one that is in use.
// An unused one with its id and number is what a request for a code makes of an import that was cut short.
func (u *User) Import(account *events.UserImported) ([]events.Event, error) {
	switch sameNumber := u.hasNumber(account.Phone.Value); {
	case u.profile.Imported && sameNumber:
		return nil, ErrImported
	case u.Exists() && (!u.IsUnused() || !sameNumber):
		return nil, ErrIDTaken
	}
	return []events.Event{account}, nil
}

// Export returns what would import the account as it stands. It leaves out what works only on a device on probation.
func (u *User) Export(now time.Time) *events.UserImported {
	p, anywhere := u.profile, id.KnownDevice{}
	return &events.UserImported{
		Status: p.Status, CreatedAt: p.RegisteredAt, PhoneConfirmedAt: p.PhoneConfirmedAt, LastSignInAt: p.LastSignInAt,
		Held: p.Held, TwoFactor: p.TwoFactor, Strong: p.Strong,
		Phone: events.Private(p.Phone), Public: events.Private(p.Public),
		Email: events.Private(u.emailOn(anywhere, now)), EmailConfirmed: p.EmailConfirmed,
		PinHash:       events.Private(u.credentialOn(anywhere, events.PinCode, now)),
		PasswordHash:  events.Private(u.credentialOn(anywhere, events.Password, now)),
		Authenticator: events.Private(u.second.Authenticator), RecoveryCodes: events.Private(u.second.RecoveryCodes),
		Passkeys: whole(u.passkeys), Claims: events.Private(p.Claims),
	}
}

func (u *User) applyImport(e *events.UserImported, at time.Time) {
	p := &u.profile
	p.Imported, p.Status, p.RegisteredAt, p.PhoneConfirmedAt = true, e.Status, cmp.Or(e.CreatedAt, at), e.PhoneConfirmedAt
	p.Phone, p.Public, p.Email, p.Claims = e.Phone.Value, e.Public.Value, e.Email.Value, e.Claims.Value
	p.EmailConfirmed = e.EmailConfirmed
	p.Held, p.TwoFactor, p.Strong, p.HasTOTP = e.Held, e.TwoFactor, e.Strong, isSet(e.Authenticator)
	u.unblocked, u.second = events.Active, secondFactors{Authenticator: e.Authenticator.Value, RecoveryCodes: e.RecoveryCodes.Value}
	u.setCredential(events.PinCode, e.PinHash.Value, isSet(e.PinHash))
	u.setCredential(events.Password, e.PasswordHash.Value, isSet(e.PasswordHash))
	u.setWholePasskeys(e.Passkeys, at)
	u.blocked, u.usedAt, p.LastSignInAt = e.Status == events.Blocked, at, e.LastSignInAt
	if !e.LastSignInAt.IsZero() && e.LastSignInAt.Before(at) {
		u.usedAt = e.LastSignInAt
	}
}

// isSet holds before a field is sealed, and after its key is gone.
func isSet[T comparable](field events.Personal[T]) bool {
	var blank T
	return field.Value != blank || !field.IsZero()
}

// Rehash replaces an imported hash by the service's own of the same secret, unless the secret has changed meanwhile.
func (u *User) Rehash(method events.Method, imported, own secret.Hash) []events.Event {
	if imported == "" || u.Credential(method) != imported {
		return nil
	}
	return []events.Event{&events.CredentialRehashed{Method: method, Hash: events.Private(own)}}
}
