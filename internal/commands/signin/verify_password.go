package signin

import (
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/auth/sms"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

// VerifyPassword signs in by password or, under 2FA, sends a code and returns its ticket instead.
func (s Attempts) VerifyPassword(
	ctx context.Context, in SignIn, smsIn words.Language,
) (_ Grant, secondFactor *commands.CodeTicket, err error) {
	defer func() {
		if secondFactor != nil {
			s.reportSignIn(ctx, in, fault.TwoFactorRequired)
		} else {
			s.reportSignIn(ctx, in, err)
		}
	}()
	if err := s.Refusals.admit(ctx, in.refusal(id.User{})); err != nil {
		return Grant{}, nil, err
	}
	in.Visitor = in.arrive()
	userID, err := s.Vault.Find(ctx, in.Attempt.Phone)
	if err != nil {
		return Grant{}, nil, err
	}
	comparison, err := s.Proofs.compare(ctx, userID, user.Comparison{Method: in.Method, BeforeCode: true}, in.Text, in.Attempt)
	if err != nil {
		return Grant{}, nil, s.Refusals.refuse(ctx, in.refusal(userID), journal.Outcome{}, err)
	}
	code, digits := s.Codes.New(in.Attempt.Phone, in.Form)
	outcome, err := s.attempt(ctx, userID, comparison, in, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.VerifyPassword(comparison, in.Attempt, code, s.Policy, now)
	})
	if err != nil {
		return Grant{}, nil, err
	}
	if !outcome.User.Profile().TwoFactor {
		grant, err := s.welcome(outcome, in.Visitor)
		return grant, nil, err
	}

	if len(outcome.Events) == 0 { // the form was sent again
		return Grant{}, new(s.Codes.Ticket(code, outcome)), nil
	}

	// Only now is it known that an SMS is due.
	asker := func() (user.Asker, error) { return outcome.User.AskerOf(code.RequestID), nil }
	if _, err := s.Codes.Courier.Admit(ctx, in.Attempt.Phone, in.Attempt.Device, asker); err != nil {
		return Grant{}, nil, errors.Join(err, s.Codes.Withdraw(ctx, userID, code))
	}
	message := sms.Message{To: outcome.User.Profile().Phone, Code: digits, Language: smsIn, App: in.AppName}
	ticket, err := s.Codes.Send(ctx, outcome, code, message)
	if err != nil {
		return Grant{}, nil, err
	}
	return Grant{}, &ticket, nil
}
