package commands

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/text/language"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/user"
)

// ErrTakesNoSMS means that a number without an account is not a mobile.
var ErrTakesNoSMS = fmt.Errorf("%w: the line takes no SMS", fault.Validation)

// RequestSignIn sends a code to a number, and registers the number if it is new.
// Blocked and uninvited numbers get the same answer, and no SMS.
func (s *Service) RequestSignIn(ctx context.Context, v Visitor, in language.Tag) (CodeTicket, error) {
	v = v.arrive()
	number, from := v.Attempt.Phone, v.Attempt.Device
	if err := s.Courier.Admit(ctx, number, from.IPAddress); err != nil {
		return CodeTicket{}, err
	}
	code, digits, err := s.newCode(number)
	if err != nil {
		return CodeTicket{}, err
	}
	decide := func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.RequestCode(code, v.Attempt, s.Policy, now)
	}

	welcome, err := s.isWelcome(ctx, number)
	if err != nil {
		return CodeTicket{}, err
	}
	var outcome journal.Outcome
	attempt := refusal{method: events.SMS, askedForCode: true, device: from}
	if welcome {
		err = s.withOwnerOf(ctx, number, func(userID id.User) (err error) {
			if outcome, err = s.Journal.Update(ctx, anonymously(userID), decide); err == nil {
				return nil
			}
			attempt.user = userID
			return s.refuse(ctx, attempt, outcome, err)
		})
	} else {
		_ = s.refuse(ctx, attempt, outcome, fault.UserNotFound) // the caller is not told
		outcome, err = s.Journal.UpdateUninvited(number, decide)
	}
	if err != nil {
		return CodeTicket{}, err
	}

	if welcome && !outcome.User.IsBarred() {
		owner := outcome.User.Profile()
		if err := s.sendCode(ctx, owner.ID, owner.Phone, code, digits, in); err != nil {
			return CodeTicket{}, err
		}
	}
	return s.ticket(code, outcome), nil
}

// isWelcome reports whether a number has an account, or may open one.
func (s *Service) isWelcome(ctx context.Context, number phone.Number) (bool, error) {
	mobile := number.MayTakeSMS()
	if _, isTest := s.Courier.TestNumbers.CodeOf(number); isTest || mobile && !s.Policy.InviteOnly {
		return true, nil
	}
	_, known, err := s.findUser(ctx, number, anonymously)
	if err == nil && !known && !mobile {
		err = ErrTakesNoSMS
	}
	return known, err
}

// withOwnerOf gives a number an id if it has none. If that turns out to be an
// erased person's, it finishes the erasure, which was cut short, and starts again.
func (s *Service) withOwnerOf(ctx context.Context, number phone.Number, do func(id.User) error) error {
	for {
		userID, err := s.Vault.Enrol(ctx, number)
		if err != nil {
			return err
		}
		if err := do(userID); !errors.Is(err, user.ErrErased) {
			return err
		}
		if err := s.Vault.Forget(ctx, userID); err != nil {
			return err
		}
	}
}
