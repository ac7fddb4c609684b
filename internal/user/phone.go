package user

import (
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// The vault only reserves numbers for an account. Its stream alone says which of them opens it, so a move is one append.

// Quarantine is how long a former number stays reserved, for the case that its owner did not want to leave it.
const Quarantine = 30 * day

const maxMoves = 5

// Why a number that the vault leads to an account does not open it.
var (
	ErrFormerNumber = errors.New("the account has left the number lately")
	ErrNumberFree   = errors.New("the account has no right to the number")
)

// move is one that data of format 2 leaves unfinished.
type move struct {
	To     phone.Number
	Proven bool
}

type formerNumber struct {
	Number phone.Number
	LeftAt time.Time
}

// answersTo reports whether a number that led to the account is its own.
func (u *User) answersTo(number phone.Number) bool {
	if u.profile.Erased || !u.Exists() {
		return false
	}
	return number == "" || u.profile.Phone == "" || u.hasNumber(number) || u.finishMove(number) != nil
}

// Has is answersTo for those who look an account up.
func (u *User) Has(number phone.Number) bool { return u.answersTo(number) }

func (u *User) hasNumber(number phone.Number) bool {
	return number == u.profile.Phone || number.Canonical() == u.profile.Phone.Canonical()
}

// HasLetGo reports whether another account may have a number. A damaged one cannot tell, and so keeps all.
func (u *User) HasLetGo(number phone.Number, now time.Time) bool {
	leftLately := func(f formerNumber) bool { return f.Number == number.Canonical() && now.Sub(f.LeftAt) < Quarantine }
	return u.profile.Erased || u.Exists() && !u.profile.Damaged && !u.answersTo(number) && !slices.ContainsFunc(u.former, leftLately)
}

// RequestMove issues a code for a new number. Such codes have an allowance of their own.
func (u *User) RequestMove(by Caller, to phone.Number, code Code, p Policy, now time.Time) ([]events.Event, error) {
	if err := u.authorizeChange(by, events.PhoneSetting, now); err != nil {
		return nil, err
	}
	if code.MayRepeat && u.code(code.RequestID) != nil {
		return nil, u.repeatCode(code.RequestID, now)
	}
	if next := u.nextCodeAt(codeBudget{ForMove: true}); p.Throttle && now.Before(next) {
		return nil, fault.RateLimited.RetryAfter(next.Sub(now))
	}
	return []events.Event{&events.PhoneCodeRequested{
		RequestID: code.RequestID, ExpiresAt: now.Add(p.CodeTTL), Hash: events.Private(code.Hash), Phone: events.Private(to.Canonical()),
	}}, nil
}

// ProveNumber returns the number that a code was sent to, if the guess is that code. It returns none if that move is made already.
func (u *User) ProveNumber(by Caller, guess Guess, from events.Device, now time.Time) (phone.Number, []events.Event, error) {
	if err := u.authorizeChange(by, events.PhoneSetting, now); err != nil {
		return "", nil, err
	}
	code := u.code(guess.RequestID)
	if code == nil || !code.ForMove {
		return "", nil, fault.ConfirmationInvalid
	}
	if code.ID == u.movedBy && guess.matches(*code) {
		return "", nil, nil
	}
	session, _ := u.ActiveSession(by.Session, now)
	_, failure, err := guess.against(*code, nil, trial{Attempt: Attempt{Platform: session.Platform, Device: from}, now: now})
	return code.To, failure, err
}

// Move takes the account to a number that is reserved for it, and signs out the other devices.
func (u *User) Move(by Caller, guess Guess, from events.Device, now time.Time) ([]events.Event, error) {
	to, failure, err := u.ProveNumber(by, guess, from, now)
	if err != nil || to == "" {
		return failure, err
	}
	moved := &events.PhoneChanged{Phone: events.Private(to), Proven: true, RequestID: guess.RequestID}
	return u.endOthersAfter([]events.Event{moved}, by.Session, now), nil
}

// MoveFor is an admin's move, for someone who lost their number. It ends every session.
func (u *User) MoveFor(request AdminRequest, to phone.Number, now time.Time) ([]events.Event, error) {
	if u.profile.Erased {
		return nil, fault.UserNotFound
	}
	if moved := u.moveTo(to); moved != nil {
		return u.endAllAfter(moved, request.cause(events.CredentialsChanged), now), nil
	}
	return u.cancelCodes(now), nil // one of them may be about to move it elsewhere
}

func (u *User) moveTo(number phone.Number) []events.Event {
	if u.hasNumber(number) && len(u.moves) == 0 {
		return nil
	}
	return []events.Event{&events.PhoneChanged{Phone: events.Private(number.Canonical())}}
}

func (u *User) finishMove(to phone.Number) []events.Event {
	for _, m := range slices.Backward(u.moves) {
		if m.To == to.Canonical() {
			return []events.Event{&events.PhoneChanged{Phone: events.Private(m.To), Proven: m.Proven}}
		}
	}
	return nil
}

func (u *User) applyPhoneChanged(e *events.PhoneChanged, at time.Time) {
	u.former = slices.DeleteFunc(slices.Clone(u.former), func(f formerNumber) bool { return at.Sub(f.LeftAt) >= Quarantine })
	if left := u.profile.Phone; left != "" {
		u.former = append(u.former, formerNumber{left.Canonical(), at})
	}
	u.profile.Phone, u.profile.PhoneConfirmedAt, u.moves, u.movedBy = e.Phone.Value, time.Time{}, nil, e.RequestID
	if e.Proven {
		u.profile.PhoneConfirmedAt = at
	}
	u.spendCodes(id.CodeRequest{})
}
