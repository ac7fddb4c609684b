package user

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Why there is no address to confirm.
var (
	ErrNoEmail      = fmt.Errorf("%w: the account has no email", fault.Validation)
	ErrPlantedEmail = fmt.Errorf("%w: a disowned device has set the email", fault.Validation)
)

// ErrJustMailed refuses a link that would follow the last too soon.
var ErrJustMailed = errors.New("a link has just been mailed")

// AskToConfirmEmail mails a link to an address that is not confirmed yet. Setting an address does that too.
// The last link must be at least pause old.
func (u *User) AskToConfirmEmail(by Caller, pause time.Duration, now time.Time) ([]events.Event, error) {
	email := u.emailOn(id.KnownDevice{}, now)
	switch err := u.AuthorizeSensitive(by, now); {
	case err != nil || u.profile.EmailConfirmed:
		return nil, err
	case email == "":
		return nil, ErrNoEmail
	case u.hasPlantedEmail(now):
		return nil, ErrPlantedEmail
	}
	due := &events.MessageDue{Topic: events.AboutAddress, Channel: events.ByEmail, To: events.Private(email), Language: u.language}
	if err := u.allow(due, now); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(u.messages, func(m message) bool { return m.Topic == events.AboutAddress && now.Sub(m.At).Abs() < pause }) {
		return nil, ErrJustMailed
	}
	return []events.Event{due}, nil
}

// ConfirmEmail takes the address that a link was mailed to.
func (u *User) ConfirmEmail(email string, now time.Time) ([]events.Event, error) {
	switch {
	case email == "" || email != u.emailOn(id.KnownDevice{}, now) || u.hasPlantedEmail(now):
		return nil, ErrLinkSpent
	case u.profile.EmailConfirmed:
		return nil, nil
	}
	return []events.Event{&events.EmailConfirmed{}}, nil
}

func (u *User) hasPlantedEmail(now time.Time) bool {
	return slices.Contains(u.plantedSettings(now), events.EmailSetting)
}
