package commands

import (
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/user"
)

// RequestSignIn sends a code to a number, and registers the number if it is new.
// Blocked and uninvited numbers get the same answer, and no SMS.
func (s *Service) RequestSignIn(ctx context.Context, number phone.Number, from events.Device) (CodeTicket, error) {
	if err := s.Courier.Admit(ctx, number, from.IPAddress); err != nil {
		return CodeTicket{}, err
	}
	code, digits, err := s.newCode()
	if err != nil {
		return CodeTicket{}, err
	}
	decide := func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.RequestCode(number, code, from, s.Policy, now)
	}

	if s.Policy.InviteOnly {
		if _, invited, err := s.FindUser(ctx, number); err != nil {
			return CodeTicket{}, err
		} else if !invited {
			outcome, err := s.Journal.Pretend(number, decide)
			return s.ticket(code, outcome, err)
		}
	}
	var outcome journal.Outcome
	err = s.withOwnerOf(ctx, number, func(userID id.User) (err error) {
		outcome, err = s.Journal.Update(ctx, userID, anonymous, decide)
		return err
	})
	if err == nil && !outcome.User.IsBarred() {
		err = s.sendCode(ctx, outcome.User, code, digits)
	}
	return s.ticket(code, outcome, err)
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
