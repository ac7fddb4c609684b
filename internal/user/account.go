package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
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
	// Network is where the request comes from.
	Network events.Network
}

// AuthorizeSensitive also refuses a device on probation, and a proof that is not recent or, if the account wants that, not strong.
func (u *User) AuthorizeSensitive(by Caller, now time.Time) error {
	return u.authorizeChange(by, "", now)
}

// authorizeChange is AuthorizeSensitive for the number, a factor or the email.
func (u *User) authorizeChange(by Caller, of events.Setting, now time.Time) error {
	_, err := u.authorizeWriting(by, of, false, now)
	return err
}

// authorizeWriting is authorizeChange, except that a device on probation may fill a gap.
func (u *User) authorizeWriting(by Caller, of events.Setting, isGap bool, now time.Time) (filledBy id.KnownDevice, err error) {
	if err = u.Authorize(by.Session, now); err == nil {
		filledBy, err = u.mayWrite(by.Session, of, isGap, now)
	}
	if err == nil && !u.IsRecent(by, now) {
		err = fault.ReauthenticationRequired
	}
	return filledBy, err
}

// IsRecent reports whether a caller's proof is new and strong enough to change a way in.
// It counts only in the network that gave it, so that a stolen token is of no use elsewhere.
func (u *User) IsRecent(by Caller, now time.Time) bool {
	session, _ := u.ActiveSession(by.Session, now)
	_, givenHere := session.proofBehind(by)
	return givenHere && now.Sub(by.ProvedAt) <= recentSignIn && (by.Strong || !u.profile.Strong)
}

// ProfileFor returns what a signed-in device may see.
func (u *User) ProfileFor(current id.Session, now time.Time) Profile {
	p := u.Profile()
	session, _ := u.ActiveSession(current, now)
	device := session.KnownDevice
	if len(u.fills) > 0 {
		p.HasPinCode, p.HasPassword = u.credentialOn(device, events.PinCode, now) != "", u.credentialOn(device, events.Password, now) != ""
		p.Email = u.emailOn(device, now)
	}
	p.Exposed, p.Planted = u.exposedSettings(), u.plantedSettings(now)
	if p.Probation = u.ProbationOf(session, now); p.Probation != nil {
		p.Email = MaskEmail(p.Email)
	}
	return p
}

// UpdateProfile changes the name and the email. One that is empty, or is as the caller sees it, stays as it is.
func (u *User) UpdateProfile(by Caller, firstName, email string, now time.Time) (changes []events.Event, _ error) {
	if err := u.Authorize(by.Session, now); err != nil {
		return nil, err
	}
	seen := u.ProfileFor(by.Session, now)
	if email != "" && !u.isEmailAsSeen(by.Session, email, now) {
		filledBy, err := u.authorizeWriting(by, events.EmailSetting, seen.Email == "", now)
		if err != nil {
			return nil, err
		}
		changes = append(changes, &events.EmailChanged{Email: events.Private(email), FilledBy: filledBy})
	}
	if firstName != "" && firstName != seen.Public.FirstName {
		filledBy, err := u.mayWrite(by.Session, "", seen.Public.FirstName == "", now)
		if err != nil {
			return nil, err
		}
		changes = slices.Insert(changes, 0, events.Event(u.rename(firstName, filledBy)))
	}
	return changes, nil
}

// isEmailAsSeen takes the mask from anyone, who may have read it on probation. A device that is still on it must not learn by guessing.
func (u *User) isEmailAsSeen(current id.Session, email string, now time.Time) bool {
	session, _ := u.ActiveSession(current, now)
	knows := u.isTrusted(session.KnownDevice, now) || slices.Contains(u.filledBy(session.KnownDevice), events.EmailSetting)
	seen := u.emailOn(session.KnownDevice, now)
	return email == MaskEmail(seen) || knows && email == seen
}

func (u *User) rename(firstName string, filledBy id.KnownDevice) *events.UserRenamed {
	public := u.profile.Public
	public.FirstName = firstName
	return &events.UserRenamed{Status: u.profile.Status, Public: events.Private(public), FilledBy: filledBy}
}

// RemoveEmail leaves the account without an email.
func (u *User) RemoveEmail(by Caller, now time.Time) ([]events.Event, error) {
	if u.ProfileFor(by.Session, now).Email == "" {
		return nil, u.Authorize(by.Session, now)
	}
	if err := u.authorizeChange(by, events.EmailSetting, now); err != nil {
		return nil, err
	}
	return []events.Event{&events.EmailChanged{}}, nil
}

// Close is the owner's closing of the account.
func (u *User) Close(by Caller, now time.Time) ([]events.Event, error) {
	if err := u.AuthorizeSensitive(by, now); err != nil {
		return nil, err
	}
	return u.endAllAfter(u.changeStatus(events.Closed), cause{reason: events.UserDeleted, by: u.profile.ID}, now), nil
}

// SetTwoFactor turns two-factor sign-in on or off.
func (u *User) SetTwoFactor(by Caller, enabled bool, now time.Time) ([]events.Event, error) {
	if err := u.authorizeChange(by, events.TwoFactorSetting, now); err != nil || enabled == u.profile.TwoFactor {
		return nil, err
	}
	return []events.Event{&events.TwoFactorSet{Enabled: enabled}}, nil
}
