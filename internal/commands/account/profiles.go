// Package account holds what a signed-in user does to their own account.
package account

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Profiles reads and changes a signed-in user's name, email and standing.
type Profiles struct{ Journal *journal.Journal }

// Authorize fails with fault.Unauthorized unless the bearer's device is signed in.
func (s Profiles) Authorize(ctx context.Context, bearer token.Bearer) error {
	_, _, err := commands.ReadAs(ctx, s.Journal, bearer, commands.ByOwner)
	return err
}

// AuthorizeEnding is Authorize before a command that only ends sessions. It does not wait behind the user's other commands.
func (s Profiles) AuthorizeEnding(ctx context.Context, bearer token.Bearer) error {
	_, _, err := commands.ReadAs(ctx, s.Journal, bearer, commands.ToEndSessions)
	return err
}

// Account returns the bearer's whole state, if their device is signed in.
func (s Profiles) Account(ctx context.Context, bearer token.Bearer) (*user.User, time.Time, error) {
	return commands.ReadAs(ctx, s.Journal, bearer, commands.ByOwner)
}

// Profile returns what the bearer may see of their own.
func (s Profiles) Profile(ctx context.Context, bearer token.Bearer) (user.Profile, error) {
	u, now, err := s.Account(ctx, bearer)
	if err != nil {
		return user.Profile{}, err
	}
	return u.ProfileFor(bearer.Session, now), nil
}

// UpdateProfile changes the name and the email. An empty one stays as it is.
func (s Profiles) UpdateProfile(ctx context.Context, bearer token.Bearer, firstName, email string) (user.Profile, error) {
	outcome, err := s.Journal.Update(ctx, commands.ByOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.UpdateProfile(bearer.Caller(), firstName, email, now)
	})
	if err != nil {
		return user.Profile{}, err
	}
	return outcome.User.ProfileFor(bearer.Session, outcome.At), nil
}

// RemoveEmail leaves the bearer's account without an email.
func (s Profiles) RemoveEmail(ctx context.Context, bearer token.Bearer) error {
	_, err := s.Journal.Update(ctx, commands.ByOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.RemoveEmail(bearer.Caller(), now)
	})
	return err
}

// ErrNoMail means that the service sends none.
var ErrNoMail = fmt.Errorf("%w: mail is off", fault.NotFound)

// SendsMail reports whether an address can be confirmed.
func (s Profiles) SendsMail() bool { return s.Journal.Channels.Mail }

// AskToConfirmEmail mails a link to the bearer's address, unless that is confirmed, or the last link is younger than pause.
func (s Profiles) AskToConfirmEmail(ctx context.Context, bearer token.Bearer, pause time.Duration) error {
	if !s.SendsMail() {
		return ErrNoMail
	}
	_, err := s.Journal.Update(ctx, commands.ByOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.AskToConfirmEmail(bearer.Caller(), pause, now)
	})
	return err
}

// MayConfirmEmail returns the account that a link would confirm an address for.
func (s Profiles) MayConfirmEmail(ctx context.Context, userID id.User, email string) (user.Profile, error) {
	u, now, err := s.Journal.Read(ctx, commands.Anonymously(userID))
	if err != nil {
		return user.Profile{}, err
	}
	_, err = u.ConfirmEmail(email, now)
	return u.Profile(), err
}

// ConfirmEmail is for whoever holds the link that was mailed to an address.
func (s Profiles) ConfirmEmail(ctx context.Context, userID id.User, email string) error {
	_, err := s.Journal.Update(ctx, commands.Anonymously(userID), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.ConfirmEmail(email, now)
	})
	return err
}

// NoteRefusal puts on record that a device on probation went for a way into the account.
func (s Profiles) NoteRefusal(ctx context.Context, bearer token.Bearer, refusal error) error {
	if probation, ok := errors.AsType[*user.Probation](refusal); ok && probation.Tried != "" {
		if _, err := s.Journal.Update(ctx, commands.ByOwner(bearer), func(*user.User, time.Time) ([]events.Event, error) {
			return []events.Event{&events.ChangeRefused{Setting: probation.Tried}}, nil
		}); err != nil {
			return err
		}
	}
	return refusal
}

// CloseAccount closes the bearer's account.
func (s Profiles) CloseAccount(ctx context.Context, bearer token.Bearer) error {
	_, err := s.Journal.Update(ctx, commands.ByOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.Close(bearer.Caller(), now)
	})
	return err
}
