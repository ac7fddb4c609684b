package account

import (
	"context"
	"fmt"
	"time"

	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/defence"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

// Moves takes a user to a new number.
type Moves struct {
	Owners
	Codes   commands.Codes
	Numbers commands.Numbers
	Denied  *defence.DenyList
	Policy  user.Policy
}

// ErrSameNumber means that an account was asked to move to the number that it has.
var ErrSameNumber = fmt.Errorf("%w: it is the account's number already", fault.Validation)

// Request sends a code to the bearer's new number. Only who receives it learns whether the number is taken.
func (s Moves) Request(
	ctx context.Context, bearer token.Bearer, to phone.Number, in words.Language, retry commands.Retry,
) (commands.CodeTicket, error) {
	if _, isTest := s.Codes.Courier.TestNumbers.CodeOf(to); !isTest && !to.MayTakeSMS() {
		return commands.CodeTicket{}, commands.ErrTakesNoSMS
	}
	if !s.Codes.Courier.Serves(to) {
		return commands.CodeTicket{}, s.Codes.Courier.RefuseCountry()
	}
	refund, err := s.Codes.Courier.Admit(ctx, to, journal.OriginOf(ctx), func() (user.Asker, error) { return user.Newcomer, nil })
	if err != nil {
		return commands.CodeTicket{}, err
	}
	code, digits := s.Codes.New(to, retry)
	outcome, err := s.update(ctx, bearer, func(u *user.User, by user.Caller, now time.Time) ([]events.Event, error) {
		session, _ := u.ActiveSession(bearer.Session, now)
		if err := s.Denied.CheckSession(journal.OriginOf(ctx), session.Device, now); err != nil {
			return nil, err
		}
		if u.Profile().Phone.Canonical() == to.Canonical() {
			return nil, ErrSameNumber
		}
		return u.RequestMove(by, to, code, s.Policy, now)
	})
	if err != nil {
		refund()
		return commands.CodeTicket{}, err
	}
	return s.Codes.Send(ctx, outcome, code, sms.Message{To: to, Code: digits, Language: in, ForMove: true})
}

// Confirm moves the bearer's account to the number that received a code.
func (s Moves) Confirm(ctx context.Context, bearer token.Bearer, proof commands.Proof) (user.Profile, error) {
	var to phone.Number
	guess, from := s.Codes.Guess(proof), journal.OriginOf(ctx)
	profile, err := s.profileAfter(ctx, bearer, func(u *user.User, by user.Caller, now time.Time) (failure []events.Event, err error) {
		to, failure, err = u.ProveNumber(by, guess, from, now)
		return failure, err
	})
	if err != nil || to == "" {
		return profile, err
	}
	if err := s.Numbers.Claim(ctx, to, bearer.User); err != nil {
		return user.Profile{}, err
	}
	return s.profileAfter(ctx, bearer, func(u *user.User, by user.Caller, now time.Time) ([]events.Event, error) {
		return u.Move(by, guess, from, now)
	})
}
