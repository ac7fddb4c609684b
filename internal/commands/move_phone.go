package commands

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
)

// ErrSameNumber means that an account was asked to move to the number that it has.
var ErrSameNumber = fmt.Errorf("%w: it is the account's number already", fault.Validation)

// RequestMove sends a code to the bearer's new number. Only who receives it learns whether the number is taken.
func (s Moves) RequestMove(ctx context.Context, bearer token.Bearer, to phone.Number, in language.Tag) (CodeTicket, error) {
	if _, isTest := s.Codes.Courier.TestNumbers.CodeOf(to); !isTest && !to.MayTakeSMS() {
		return CodeTicket{}, ErrTakesNoSMS
	}
	if !s.Codes.Courier.Serves(to) {
		return CodeTicket{}, s.Codes.Courier.RefuseCountry()
	}
	if err := s.Codes.Courier.Admit(ctx, to, journal.OriginOf(ctx).IPAddress); err != nil {
		return CodeTicket{}, err
	}
	code, digits, err := s.Codes.newCode(to)
	if err != nil {
		return CodeTicket{}, err
	}
	outcome, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		if u.Profile().Phone.Canonical() == to.Canonical() {
			return nil, ErrSameNumber
		}
		return u.RequestMove(bearer.Caller(), to, code, s.Policy, now)
	})
	if err != nil {
		return CodeTicket{}, err
	}
	return s.Codes.ticket(code, outcome), s.Codes.sendCode(ctx, bearer.User, code,
		sms.Message{To: to, Code: digits, Language: in, ForMove: true})
}

// ConfirmMove moves the bearer's account to the number that received a code.
func (s Moves) ConfirmMove(ctx context.Context, bearer token.Bearer, proof Proof, in language.Tag) (user.Profile, error) {
	var to phone.Number
	guess, from := s.Codes.guess(proof), journal.OriginOf(ctx)
	outcome, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) (failure []events.Event, err error) {
		to, failure, err = u.ProveNumber(bearer.Caller(), guess, from, now)
		return failure, err
	})
	if err == nil && to != "" {
		if err = s.Numbers.prepareMove(ctx, outcome.User.Profile(), to, in); err == nil {
			outcome, err = s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
				return u.Move(bearer.Caller(), guess, from, now)
			})
		}
	}
	if err != nil {
		return user.Profile{}, err
	}
	return outcome.User.Profile(), nil
}

// MovePhone is an admin's move, for someone who lost their number.
func (s *Changes) MovePhone(ctx context.Context, c Change, to phone.Number) (Changed, error) {
	return s.changeAccount(ctx, c, operation{
		name: events.ChangePhone, variant: to.Canonical().E164(),
		check: func(u *user.User, _ time.Time) error {
			if u.Profile().Erased {
				return fault.UserNotFound
			}
			return s.Numbers.prepareMove(ctx, u.Profile(), to, language.Und)
		},
		decide: func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
			return u.MoveFor(c.request(), to, now)
		},
	})
}

// prepareMove tells the old number before the move is stored, so that no crash can leave it untold.
func (s Numbers) prepareMove(ctx context.Context, of user.Profile, to phone.Number, in language.Tag) error {
	err := s.claimNumber(ctx, to, of.ID)
	if err == nil && of.Phone != "" && of.Phone.Canonical() != to.Canonical() {
		s.Courier.TellOfMove(ctx, of.Phone, in)
	}
	return err
}
