package user

import (
	"time"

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

// Caller is what an access token says. A step-up is the token's, so an older token of the same device gains nothing by it.
type Caller struct {
	Session  id.Session
	ProvedAt time.Time
	Strong   bool
}

// AuthorizeSensitive also refuses one whose proof is not recent or, if the account wants that, not strong.
func (u *User) AuthorizeSensitive(by Caller, now time.Time) error {
	err := u.Authorize(by.Session, now)
	if err == nil && (now.Sub(by.ProvedAt) > recentSignIn || u.profile.Strong && !by.Strong) {
		return fault.ReauthenticationRequired
	}
	return err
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

// Close archives one's own account.
func (u *User) Close(by Caller, now time.Time) ([]events.Event, error) {
	if err := u.AuthorizeSensitive(by, now); err != nil {
		return nil, err
	}
	return append(u.changeStatus(events.Archived),
		u.revoke(u.ActiveSessions(now), cause{reason: events.UserDeleted, by: u.profile.ID})...), nil
}

// SetTwoFactor turns two-factor sign-in on or off.
func (u *User) SetTwoFactor(by Caller, enabled bool, now time.Time) ([]events.Event, error) {
	if err := u.AuthorizeSensitive(by, now); err != nil || enabled == u.profile.TwoFactor {
		return nil, err
	}
	return []events.Event{&events.TwoFactorSet{Enabled: enabled}}, nil
}
