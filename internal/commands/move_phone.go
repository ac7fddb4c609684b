package commands

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/user"
)

// ErrSameNumber means that an account was asked to move to the number that it has.
var ErrSameNumber = fmt.Errorf("%w: it is the account's number already", fault.Validation)

// RequestMove sends a code to the bearer's new number. Only who receives it learns whether the number is taken.
func (s *Service) RequestMove(ctx context.Context, bearer token.Bearer, to phone.Number, in language.Tag) (CodeTicket, error) {
	if _, isTest := s.Courier.TestNumbers.CodeOf(to); !isTest && !to.MayTakeSMS() {
		return CodeTicket{}, ErrTakesNoSMS
	}
	if err := s.Courier.Admit(ctx, to, journal.OriginOf(ctx).IPAddress); err != nil {
		return CodeTicket{}, err
	}
	code, digits, err := s.newCode(to)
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
	return s.ticket(code, outcome), s.sendCode(ctx, bearer.User, to, code, digits, in)
}

// ConfirmMove moves the bearer's account to the number that received a code. After a failure, the same request finishes it.
func (s *Service) ConfirmMove(ctx context.Context, bearer token.Bearer, proof Proof, in language.Tag) (user.Profile, error) {
	var to phone.Number
	guess, from := s.guess(proof), journal.OriginOf(ctx)
	if _, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) (failure []events.Event, err error) {
		to, failure, err = u.ProveNumber(bearer.Caller(), guess, from, now)
		return failure, err
	}); err != nil {
		return user.Profile{}, err
	}
	if err := s.freeNumber(ctx, to, bearer.User); err != nil {
		return user.Profile{}, err
	}
	if _, err := s.Journal.Update(ctx, byOwner(bearer), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.StartMove(bearer.Caller(), guess, from, now)
	}); err != nil {
		return user.Profile{}, err
	}
	return s.finishMove(ctx, byOwner(bearer), to, in)
}

// MovePhone is an admin's move, for someone who lost their number. A replay finishes one that was cut short.
func (s *Service) MovePhone(ctx context.Context, c Change, to phone.Number) (Changed, error) {
	changed, err := s.changeAccount(ctx, c, operation{
		name: events.ChangePhone, variant: to.Canonical().E164(),
		check: func(*user.User, time.Time) error { return s.freeNumber(ctx, to, c.User) },
		decide: func(u *user.User, now time.Time, _ *events.AdminResult) ([]events.Event, error) {
			if u.Profile().Phone.Canonical() == to.Canonical() && !u.IsMoving() {
				return nil, nil
			}
			return u.StartMoveFor(c.request(), to, now)
		},
	})
	if err == nil {
		_, err = s.finishMove(ctx, byAdmin(c.Admin, c.User), to, language.Und)
	}
	return changed, err
}

// freeNumber fails with fault.PhoneTaken if another account keeps the number. Merely asking for a code must not claim one for good.
func (s *Service) freeNumber(ctx context.Context, number phone.Number, forUser id.User) error {
	holder, err := s.Vault.Find(ctx, number)
	if err != nil || holder.IsZero() || holder == forUser {
		return err
	}
	if _, err := s.Journal.Update(ctx, anonymously(holder), func(u *user.User, _ time.Time) ([]events.Event, error) {
		return u.GiveUpNumber()
	}); err != nil {
		return err
	}
	return s.Vault.Forget(ctx, holder)
}

// finishMove does nothing unless the move was started. The old number is told first, so that no crash can leave it untold.
func (s *Service) finishMove(ctx context.Context, by journal.Request, to phone.Number, in language.Tag) (user.Profile, error) {
	listing, err := s.Vault.Listing(ctx, by.User)
	if err != nil {
		return user.Profile{}, err
	}
	u, _, err := s.Journal.Read(ctx, by)
	if err != nil {
		return user.Profile{}, err
	}
	old := u.Profile()
	if !u.IsMovingTo(to) {
		return old, nil
	}
	s.Courier.TellOfMove(ctx, old.Phone, in)
	if err := s.Vault.Move(ctx, listing, to); err != nil {
		return old, err
	}
	outcome, err := s.Journal.Update(ctx, by, func(u *user.User, _ time.Time) ([]events.Event, error) { return u.FinishMove(to), nil })
	if err != nil {
		return old, err
	}
	return outcome.User.Profile(), nil
}
