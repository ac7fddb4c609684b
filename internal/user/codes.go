package user

import (
	"crypto/subtle"
	"errors"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
)

const (
	codeAttempts = 5
	codeCooldown = time.Minute
	codesPerHour = 5
	codesPerDay  = 10
	day          = 24 * time.Hour
)

// ErrErased means that a number still leads to a person who was erased, and must be freed first.
var ErrErased = errors.New("the user is erased")

type codeRequest struct {
	ID          id.CodeRequest
	Hash        events.CodeHash
	RequestedAt time.Time
	ExpiresAt   time.Time
	Failures    int
	Spent       bool
	// LaterFailures counts the wrong guesses at later requests that were compared with this code too.
	LaterFailures int `json:",omitzero"`
}

func (c codeRequest) isLive(now time.Time) bool {
	return !c.Spent && c.Failures+c.LaterFailures < codeAttempts && now.Before(c.ExpiresAt)
}

// Code is a new SMS code.
type Code struct {
	RequestID id.CodeRequest
	Hash      events.CodeHash
	// Fixed says that it is a test number's.
	Fixed bool
}

// Guess is what someone typed as a code.
type Guess struct {
	RequestID id.CodeRequest
	// HashFor returns the hash that a request has if the guess is its code.
	HashFor func(id.CodeRequest) events.CodeHash
}

func (g Guess) matches(c codeRequest) bool {
	return subtle.ConstantTimeCompare([]byte(c.Hash), []byte(g.HashFor(c.ID))) == 1
}

// RequestCode registers a new number and issues a code, within the number's
// budgets. A blocked user's request is counted alike, but no code can confirm it.
func (u *User) RequestCode(number phone.Number, code Code, from events.Device, p Policy, now time.Time) ([]events.Event, error) {
	if u.profile.Erased {
		return nil, ErrErased
	}
	if refusal := u.lockout(now); refusal != nil && !u.IsBarred() {
		return nil, refusal
	}
	if next := u.nextCodeAt(); p.Throttle && now.Before(next) {
		return nil, fault.RateLimited.RetryAfter(next.Sub(now))
	}
	if u.IsBarred() {
		code.Hash = ""
	}
	return append(u.register(number), &events.CodeRequested{
		RequestID: code.RequestID, ExpiresAt: now.Add(p.CodeTTL), Hash: events.Private(code.Hash), Device: events.Private(from),
		Fixed: code.Fixed,
	}), nil
}

// WithdrawCode takes back a code that was surely not sent, so that it costs the person no wait.
func (u *User) WithdrawCode(request id.CodeRequest) []events.Event {
	if u.code(request) == nil {
		return nil
	}
	return []events.Event{&events.CodeNotSent{RequestID: request}}
}

// ResendAt is when the app may offer another code, given one was just requested.
func (u *User) ResendAt(p Policy, now time.Time) time.Time {
	if !p.Throttle {
		return now.Add(codeCooldown)
	}
	return u.nextCodeAt()
}

// SignInByCode signs in with an SMS code, which works once. A slow SMS makes people ask again, so the code
// of an earlier request counts too. A code stops working after five wrong guesses, whichever requests they named.
func (u *User) SignInByCode(guess Guess, attempt Attempt, p Policy, now time.Time) ([]events.Event, error) {
	if err := u.maySignIn(now); err != nil {
		return nil, err
	}
	code := u.code(guess.RequestID)
	switch {
	case code == nil || code.Spent:
		return nil, fault.ConfirmationInvalid
	case code.Failures >= codeAttempts:
		return nil, fault.ConfirmationExhausted
	case !now.Before(code.ExpiresAt):
		return nil, fault.ConfirmationExpired
	case guess.matches(*code) && !code.isLive(now):
		return nil, fault.ConfirmationExhausted
	case guess.matches(*code):
		return u.signIn(events.UserSignedIn{Method: events.SMS, RequestID: code.ID}, attempt, p, now), nil
	}

	failure := attempt.failed(events.SMS)
	failure.RequestID = code.ID
	for _, earlier := range u.liveCodesBefore(code.ID, now) {
		if guess.matches(earlier) {
			return u.signIn(events.UserSignedIn{Method: events.SMS, RequestID: earlier.ID, LaterRequestID: code.ID}, attempt, p, now), nil
		}
		failure.AlsoTried = append(failure.AlsoTried, earlier.ID)
	}
	if code.Failures+1 == codeAttempts {
		return []events.Event{failure}, fault.ConfirmationExhausted
	}
	return []events.Event{failure}, fault.ConfirmationInvalid
}

// liveCodesBefore returns at most as many as a day's limit allows, so that an event stays small without limits too.
func (u *User) liveCodesBefore(request id.CodeRequest, now time.Time) []codeRequest {
	i := slices.IndexFunc(u.codes, func(c codeRequest) bool { return c.ID == request })
	return slices.DeleteFunc(slices.Clone(u.codes[max(0, i-codesPerDay):i]), func(c codeRequest) bool { return !c.isLive(now) })
}

func (u *User) register(number phone.Number) []events.Event {
	if u.profile.Phone != "" { // an account that exists can have lost it to damage
		return nil
	}
	return []events.Event{&events.UserRegistered{Phone: events.Private(number.Canonical())}}
}

func (u *User) nextCodeAt() time.Time {
	freeAt := func(limit int, window time.Duration) time.Time {
		if len(u.codes) < limit {
			return time.Time{}
		}
		return u.codes[len(u.codes)-limit].RequestedAt.Add(window)
	}
	waits := []time.Time{freeAt(codesPerHour, time.Hour), freeAt(codesPerDay, day)}
	if !u.cooldownWaived {
		waits = append(waits, freeAt(1, codeCooldown))
	}
	return slices.MaxFunc(waits, time.Time.Compare)
}

func (u *User) code(request id.CodeRequest) *codeRequest {
	if i := slices.IndexFunc(u.codes, func(c codeRequest) bool { return c.ID == request }); i >= 0 {
		return &u.codes[i]
	}
	return nil
}

// forgetOldCodes keeps as many as the budgets count, and any that are still live.
func (u *User) forgetOldCodes(now time.Time) {
	older := len(u.codes) - codesPerDay
	u.codes = slices.DeleteFunc(u.codes, func(c codeRequest) bool {
		older--
		return older >= 0 && (c.Spent || !now.Before(c.ExpiresAt))
	})
}
