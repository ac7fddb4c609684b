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
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

// CodeRequests answers those who ask for a code to sign in.
type CodeRequests struct {
	Journal  *journal.Journal
	Codes    commands.Codes
	Numbers  commands.Numbers
	Refusals *Refusals
	Copies   commands.Copies
	Policy   user.Policy
}

// RequestSignIn sends a code to a number, and registers the number if it is new.
// Blocked, uninvited and former numbers get the same answer, and no code.
func (s CodeRequests) RequestSignIn(ctx context.Context, v Visitor, in words.Language) (commands.CodeTicket, error) {
	v = v.arrive()
	number, from := v.Attempt.Phone, v.Attempt.Device
	attempt := refusal{method: events.SMS, askedForCode: true, device: from}
	if err := s.Refusals.admit(ctx, attempt); err != nil {
		return commands.CodeTicket{}, err
	}
	refund, err := s.Codes.Courier.Admit(ctx, number, from, func() (user.Asker, error) { return s.askerOf(ctx, v.Attempt) })
	if err != nil {
		return commands.CodeTicket{}, err
	}
	code, digits := s.Codes.New(number, v.Form)
	decide := func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.RequestCode(code, v.Attempt, s.Policy, now)
	}

	var outcome journal.Outcome
	if err = s.checkWelcome(ctx, number); err == nil {
		err = s.Numbers.WithOwnerOf(ctx, number, func(userID id.User) (err error) {
			outcome, err = s.Journal.Update(ctx, commands.Anonymously(userID), decide)
			attempt.user = userID
			return err
		})
	}
	s.Copies.NoteDevice(ctx, outcome, v.Attempt)
	switch former := errors.Is(err, user.ErrFormerNumber); {
	case former || errors.Is(err, fault.UserNotFound):
		_ = s.Refusals.refuse(ctx, attempt, outcome, fault.UserNotFound) // the caller is not told
		if outcome, err = s.Journal.UpdateUninvited(number, decide); len(outcome.Events) > 0 && former {
			s.Codes.Courier.SendToSupport(ctx, number, in)
		}
	case errors.Is(err, fault.PhoneTaken): // an account is moving to it
		err = fault.Unavailable
	case err != nil && !attempt.user.IsZero():
		err = s.Refusals.refuse(ctx, attempt, outcome, err)
	case err == nil && !outcome.User.IsBarred():
		return s.Codes.Send(ctx, outcome, code, sms.Message{To: outcome.User.Profile().Phone, Code: digits, Language: in, App: v.AppName})
	}
	if err != nil {
		refund()
		return commands.CodeTicket{}, err
	}
	return s.Codes.Ticket(code, outcome), nil
}

func (s CodeRequests) askerOf(ctx context.Context, attempt user.Attempt) (user.Asker, error) {
	holder, err := s.Numbers.HolderOf(ctx, attempt.Phone, commands.Anonymously)
	if holder == nil {
		return user.Newcomer, err
	}
	return holder.AskerIn(attempt, s.Numbers.Now()), nil
}

// checkWelcome fails with fault.UserNotFound unless an account keeps the number, or it may open one.
func (s CodeRequests) checkWelcome(ctx context.Context, number phone.Number) error {
	mobile, served := number.MayTakeSMS(), s.Codes.Courier.Serves(number)
	if _, isTest := s.Codes.Courier.TestNumbers.CodeOf(number); isTest || mobile && served && !s.Policy.InviteOnly {
		return nil
	}
	switch holder, err := s.Numbers.HolderOf(ctx, number, commands.Anonymously); {
	case err != nil:
		return err
	case !served && (holder == nil || holder.IsUnused()):
		return s.Codes.Courier.RefuseCountry()
	case holder != nil:
		return nil
	case !mobile:
		return commands.ErrTakesNoSMS
	}
	return fault.UserNotFound
}
