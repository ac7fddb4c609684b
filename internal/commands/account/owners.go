// Package account holds what a signed-in user does to their own account.
//
// A change that is only one rule of the package user needs no command: a route gives that rule to Owners.Change.
// The commands here are those that gather something first, take several steps, or work out an answer.
package account

import (
	"cmp"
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

// Owners reads and changes the account that a token or a cookie names. The other commands of this package build on it.
type Owners struct{ Journal *journal.Journal }

// Rule is a change that an owner asks for, such as (*user.User).Close. It checks for itself that the caller may make the change.
type Rule func(u *user.User, by user.Caller, now time.Time) ([]events.Event, error)

// With makes a Rule of a method that takes one more argument, as in With((*user.User).SetTwoFactor, true).
func With[Argument any](rule func(*user.User, user.Caller, Argument, time.Time) ([]events.Event, error), argument Argument) Rule {
	return func(u *user.User, by user.Caller, now time.Time) ([]events.Event, error) {
		return rule(u, by, argument, now)
	}
}

// Change runs a rule on the bearer's account, at the ordinary priority, and stores its events.
func (s Owners) Change(ctx context.Context, bearer token.Bearer, rule Rule) error {
	_, err := s.update(ctx, bearer, rule)
	return err
}

func (s Owners) update(ctx context.Context, bearer token.Bearer, rule Rule) (journal.Outcome, error) {
	return s.Journal.Update(ctx, commands.ByOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return rule(u, bearer.Caller(), now)
	})
}

// profileAfter runs a rule, and returns the profile as the bearer then sees it.
func (s Owners) profileAfter(ctx context.Context, bearer token.Bearer, rule Rule) (user.Profile, error) {
	outcome, err := s.update(ctx, bearer, rule)
	if err != nil {
		return user.Profile{}, err
	}
	return outcome.User.ProfileFor(bearer.Session, outcome.At), nil
}

// Account returns the bearer's whole state, if their device is signed in.
func (s Owners) Account(ctx context.Context, bearer token.Bearer) (*user.User, time.Time, error) {
	return commands.ReadAs(ctx, s.Journal, bearer, commands.ByOwner)
}

// Authorize fails with fault.Unauthorized unless the bearer's device is signed in.
func (s Owners) Authorize(ctx context.Context, bearer token.Bearer) error {
	_, _, err := s.Account(ctx, bearer)
	return err
}

// AuthorizeEnding checks the same before a command that only ends sessions. It does not wait behind the user's other commands.
func (s Owners) AuthorizeEnding(ctx context.Context, bearer token.Bearer) error {
	_, _, err := commands.ReadAs(ctx, s.Journal, bearer, commands.ToEndSessions)
	return err
}

// Profile returns what the bearer's device may see of the account.
func (s Owners) Profile(ctx context.Context, bearer token.Bearer) (user.Profile, error) {
	u, now, err := s.Account(ctx, bearer)
	if err != nil {
		return user.Profile{}, err
	}
	return u.ProfileFor(bearer.Session, now), nil
}

// UpdateProfile changes the name and the email. An empty one stays as it is.
func (s Owners) UpdateProfile(ctx context.Context, bearer token.Bearer, firstName, email string) (user.Profile, error) {
	return s.profileAfter(ctx, bearer, func(u *user.User, by user.Caller, now time.Time) ([]events.Event, error) {
		return u.UpdateProfile(by, firstName, email, now)
	})
}

// Decline is her no to an approval. unasked means "I did not ask for this".
func (s Owners) Decline(ctx context.Context, bearer token.Bearer, approval id.Approval, unasked bool) error {
	return s.Change(ctx, bearer, func(u *user.User, by user.Caller, now time.Time) ([]events.Event, error) {
		return u.DeclineApproval(by, approval, unasked, now)
	})
}

// ErrNoMail means that the service is not set up to send mail.
var ErrNoMail = fmt.Errorf("%w: mail is off", fault.NotFound)

// SendsMail reports whether an address can be confirmed.
func (s Owners) SendsMail() bool { return s.Journal.Channels.Mail }

// AskToConfirmEmail mails a link to the bearer's address, unless that is confirmed, or the last link is younger than pause.
func (s Owners) AskToConfirmEmail(ctx context.Context, bearer token.Bearer, pause time.Duration) error {
	if !s.SendsMail() {
		return ErrNoMail
	}
	return s.Change(ctx, bearer, With((*user.User).AskToConfirmEmail, pause))
}

// MayConfirmEmail returns the account that a link would confirm an address for.
func (s Owners) MayConfirmEmail(ctx context.Context, userID id.User, email string) (user.Profile, error) {
	u, now, err := s.Journal.Read(ctx, commands.Anonymously(userID))
	if err != nil {
		return user.Profile{}, err
	}
	_, err = u.ConfirmEmail(email, now)
	return u.Profile(), err
}

// ConfirmEmail is for whoever holds the link that was mailed to an address.
func (s Owners) ConfirmEmail(ctx context.Context, userID id.User, email string) error {
	_, err := s.Journal.Update(ctx, commands.Anonymously(userID), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.ConfirmEmail(email, now)
	})
	return err
}

// NoteRefusal records that a device on probation tried to change a way into the account, if that is what was refused.
// It returns the refusal, unless the record fails.
func (s Owners) NoteRefusal(ctx context.Context, bearer token.Bearer, refusal error) error {
	probation, ok := errors.AsType[*user.Probation](refusal)
	if !ok || probation.Tried == "" {
		return refusal
	}
	return cmp.Or(s.Change(ctx, bearer, func(*user.User, user.Caller, time.Time) ([]events.Event, error) {
		return []events.Event{&events.ChangeRefused{Setting: probation.Tried}}, nil
	}), refusal)
}
