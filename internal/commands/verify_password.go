package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
)

// VerifyPassword signs in by password or, under 2FA, sends a code and returns its ticket instead.
func (s *Service) VerifyPassword(ctx context.Context, in SignIn) (_ Grant, secondFactor *CodeTicket, err error) {
	defer func() {
		if secondFactor != nil {
			s.reportSignIn(ctx, in, fault.TwoFactorRequired)
		} else {
			s.reportSignIn(ctx, in, err)
		}
	}()
	userID, comparison, err := s.compare(ctx, in, (*user.User).ChallengeFirstFactor)
	if err != nil {
		return Grant{}, nil, err
	}
	code, digits, err := s.newCode()
	if err != nil {
		return Grant{}, nil, err
	}
	in.Attempt.Family = id.NewFamily()
	outcome, err := s.Journal.Update(ctx, userID, anonymous, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.VerifyPassword(comparison, in.Attempt, code, s.Policy, now)
	})
	if err != nil {
		return Grant{}, nil, err
	}
	if !outcome.User.Profile().TwoFactor {
		grant, err := s.grant(outcome, id.SessionOf(in.Attempt.Family, 0))
		return grant, nil, err
	}

	if err = s.withdrawOnError(ctx, outcome.User, code, s.Courier.Admit(ctx, in.Phone, in.Attempt.Device.IPAddress)); err == nil {
		err = s.sendCode(ctx, outcome.User, code, digits)
	}
	ticket, err := s.ticket(code, outcome, err)
	if err != nil {
		return Grant{}, nil, err
	}
	return Grant{}, &ticket, nil
}
