package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
)

// An account moves to a new number in three steps: PhoneMoveStarted, one update of the vault, and PhoneChanged.
// The update is what decides which number works. If the last step is lost, the next request for a code makes it.

const maxMoves = 5

type move struct {
	To     phone.Number
	Proven bool
}

// answersTo reports whether a number that led to the account is its own. It may have just left, or someone may have edited the vault.
func (u *User) answersTo(number phone.Number) bool {
	if u.profile.Erased || !u.Exists() {
		return false
	}
	return number == "" || u.profile.Phone == "" || u.hasNumber(number) || u.IsMovingTo(number)
}

func (u *User) hasNumber(number phone.Number) bool {
	return number == u.profile.Phone || number.Canonical() == u.profile.Phone.Canonical()
}

// IsMoving reports whether a move was started and is not finished.
func (u *User) IsMoving() bool { return len(u.moves) > 0 }

// IsMovingTo is IsMoving for one number.
func (u *User) IsMovingTo(number phone.Number) bool { return len(u.FinishMove(number)) > 0 }

// RequestMove issues a code for a new number. Such codes have an allowance of their own.
func (u *User) RequestMove(by Caller, to phone.Number, code Code, p Policy, now time.Time) ([]events.Event, error) {
	if err := u.AuthorizeSensitive(by, now); err != nil {
		return nil, err
	}
	if next := u.nextCodeAt(purse{ForMove: true}); p.Throttle && now.Before(next) {
		return nil, fault.RateLimited.RetryAfter(next.Sub(now))
	}
	return []events.Event{&events.PhoneCodeRequested{
		RequestID: code.RequestID, ExpiresAt: now.Add(p.CodeTTL), Hash: events.Private(code.Hash), Phone: events.Private(to.Canonical()),
	}}, nil
}

// ProveNumber returns the number that a code was sent to, if the guess is that code.
func (u *User) ProveNumber(by Caller, guess Guess, from events.Device, now time.Time) (phone.Number, []events.Event, error) {
	if err := u.AuthorizeSensitive(by, now); err != nil {
		return "", nil, err
	}
	code := u.code(guess.RequestID)
	if code == nil || !code.ForMove {
		return "", nil, fault.ConfirmationInvalid
	}
	session, _ := u.ActiveSession(by.Session, now)
	_, failure, err := guess.against(*code, nil, trial{Attempt: Attempt{Platform: session.Platform, Device: from}, now: now})
	return code.To, failure, err
}

// StartMove signs out the other devices. The code stays good until the move is finished, so that a retry can finish it.
func (u *User) StartMove(by Caller, guess Guess, from events.Device, now time.Time) ([]events.Event, error) {
	to, failure, err := u.ProveNumber(by, guess, from, now)
	if err != nil {
		return failure, err
	}
	started := &events.PhoneMoveStarted{Phone: events.Private(to), RequestID: guess.RequestID}
	return append([]events.Event{started}, u.endOthers(by.Session, now)...), nil
}

// StartMoveFor is an admin's move, for someone who lost their number. It ends every session.
func (u *User) StartMoveFor(request AdminRequest, to phone.Number, now time.Time) ([]events.Event, error) {
	if u.profile.Erased {
		return nil, fault.UserNotFound
	}
	started := &events.PhoneMoveStarted{Phone: events.Private(to.Canonical())}
	return append([]events.Event{started}, u.endAll(u.ActiveSessions(now), request.cause(events.CredentialsChanged), now)...), nil
}

// FinishMove is for a number that the vault now leads to this account.
func (u *User) FinishMove(to phone.Number) []events.Event {
	for _, m := range slices.Backward(u.moves) {
		if m.To == to.Canonical() {
			return []events.Event{&events.PhoneChanged{Phone: events.Private(m.To), Proven: m.Proven}}
		}
	}
	return nil
}

func (u *User) applyPhoneChanged(e *events.PhoneChanged, at time.Time) {
	u.profile.Phone, u.profile.PhoneConfirmedAt, u.moves = e.Phone.Value, time.Time{}, nil
	if e.Proven {
		u.profile.PhoneConfirmedAt = at
	}
	u.spendCodes(id.CodeRequest{})
}

// spendCodes leaves them counted in the allowances.
func (u *User) spendCodes(except id.CodeRequest) {
	for i, code := range u.codes {
		u.codes[i].Spent = code.Spent || code.ID != except
	}
	u.epoch++
}
