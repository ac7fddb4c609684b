package user

import (
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

const recentSignIn = 15 * time.Minute

// Authorize refuses an access token whose device is no longer signed in.
func (u *User) Authorize(current id.Session, now time.Time) error {
	if _, active := u.ActiveSession(current, now); !active {
		return fault.Unauthorized
	}
	return nil
}

// AuthorizeSensitive also refuses one whose sign-in is not recent.
func (u *User) AuthorizeSensitive(current id.Session, now time.Time) error {
	if session, active := u.ActiveSession(current, now); active && now.Sub(session.SignedInAt) > recentSignIn {
		return fault.ReauthenticationRequired
	}
	return u.Authorize(current, now)
}

// UpdateProfile changes the name and the email. An empty one stays as it is.
func (u *User) UpdateProfile(current id.Session, firstName, email string, now time.Time) ([]events.Event, error) {
	if err := u.Authorize(current, now); err != nil {
		return nil, err
	}
	var changes []events.Event
	if public := u.profile.Public; firstName != "" && firstName != public.FirstName {
		public.FirstName = firstName
		changes = append(changes, &events.UserRenamed{Status: u.profile.Status, Public: events.Private(public)})
	}
	if email != "" && email != u.profile.Email {
		changes = append(changes, &events.EmailChanged{Email: events.Private(email)})
	}
	return changes, nil
}

// RemoveEmail leaves the account without an email.
func (u *User) RemoveEmail(current id.Session, now time.Time) ([]events.Event, error) {
	if err := u.Authorize(current, now); err != nil || u.profile.Email == "" {
		return nil, err
	}
	return []events.Event{&events.EmailChanged{}}, nil
}

// SetCredential sets the PIN or the password. Replacing one signs out the other devices.
func (u *User) SetCredential(current id.Session, method events.Method, hash secret.Hash, now time.Time) ([]events.Event, error) {
	if err := u.AuthorizeSensitive(current, now); err != nil {
		return nil, err
	}
	if stored, _ := u.credentialFields(method); stored == nil {
		return nil, errors.New("the method " + string(method) + " has no credential to set")
	}
	set := []events.Event{&events.CredentialSet{Method: method, Hash: events.Private(hash)}}
	if u.credential(method) == "" {
		return set, nil
	}
	others := slices.DeleteFunc(u.ActiveSessions(now), func(s Session) bool { return id.FamilyOf(s.ID) == id.FamilyOf(current) })
	return append(set, u.revoke(others, cause{reason: events.CredentialsChanged, by: u.profile.ID})...), nil
}

// SetTwoFactor turns two-factor sign-in on or off.
func (u *User) SetTwoFactor(current id.Session, enabled bool, now time.Time) ([]events.Event, error) {
	if err := u.AuthorizeSensitive(current, now); err != nil || enabled == u.profile.TwoFactor {
		return nil, err
	}
	return []events.Event{&events.TwoFactorSet{Enabled: enabled}}, nil
}
