package user

import (
	"crypto/subtle"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

const (
	codeAttempts = 5
	codeCooldown = time.Minute
	codesPerHour = 5
	codesPerDay  = 10
	// knownCodesPerDay holds for all known devices together, since each sign-in can make another.
	knownCodesPerDay = 30
	// excusedCodesPerDay bounds what a provider sends to one person while it fails to say so.
	excusedCodesPerDay = 20
	// resendWindow is how long after an unused code the next counts as a resend.
	resendWindow = 15 * time.Minute
	day          = 24 * time.Hour
)

type codeRequest struct {
	ID          id.CodeRequest
	Hash        events.CodeHash
	RequestedAt time.Time
	ExpiresAt   time.Time
	Failures    int
	Spent       bool
	// LaterFailures counts the wrong guesses at later requests that were compared with this code too.
	LaterFailures int `json:",omitzero"`
	codeBudget
	// Pardoned says that an unlock has taken it out of the allowance.
	Pardoned bool `json:",omitzero"`
	InDoubt  bool `json:",omitzero"`
	// To is the new number, in a move.
	To            phone.Number `json:",omitzero"`
	AfterPassword bool         `json:",omitzero"`
}

// codeBudget names an allowance of codes: a known device's, that for moves or, if it is zero, the strangers'.
type codeBudget struct {
	Device      id.KnownDevice `json:",omitzero"`
	ForMove     bool           `json:",omitzero"`
	OnProbation bool           `json:",omitzero"`
}

func (u *User) budgetOf(device id.KnownDevice, now time.Time) codeBudget {
	return codeBudget{Device: device, OnProbation: !device.IsZero() && !u.isTrusted(device, now)}
}

func (c codeRequest) isLive(now time.Time) bool {
	return !c.Spent && c.Failures+c.LaterFailures < codeAttempts && now.Before(c.ExpiresAt)
}

// isExcused reports whether a code seems to have been lost in an outage. One that gave anyone a guess is not.
func (c codeRequest) isExcused() bool {
	return c.InDoubt && !c.Spent && c.Failures+c.LaterFailures == 0
}

// Code is a new SMS code.
type Code struct {
	RequestID id.CodeRequest
	Hash      events.CodeHash
	// Fixed says that it is a test number's.
	Fixed bool
	// MayRepeat says that a request which is sent again has the same id.
	MayRepeat     bool
	afterPassword bool
}

// Guess is the claim to have received a code.
type Guess struct {
	RequestID id.CodeRequest
	// HashesFor returns the hash that a request has if the guess is its code, under each key that it may have used.
	HashesFor func(id.CodeRequest) []events.CodeHash
}

func (g Guess) matches(c codeRequest) bool {
	return slices.ContainsFunc(g.HashesFor(c.ID), func(hash events.CodeHash) bool {
		return subtle.ConstantTimeCompare([]byte(c.Hash), []byte(hash)) == 1
	})
}

// RequestCode registers a new number and issues a code, within the caller's
// allowance. A blocked user's request is counted alike, but no code can confirm it.
func (u *User) RequestCode(code Code, attempt Attempt, p Policy, now time.Time) ([]events.Event, error) {
	device := u.deviceIn(attempt, now)
	switch refusal := u.allowanceOf(device).lockout(now); {
	case u.HasLetGo(attempt.Phone, now):
		return nil, ErrNumberFree
	case u.Exists() && !u.answersTo(attempt.Phone):
		return nil, ErrFormerNumber
	case refusal != nil && !u.IsBarred():
		return nil, refusal
	case code.MayRepeat && u.code(code.RequestID) != nil:
		return nil, u.repeatCode(code.RequestID, now)
	}
	if next := u.nextCodeAt(u.budgetOf(device, now)); p.Throttle && now.Before(next) {
		return nil, fault.RateLimited.RetryAfter(next.Sub(now))
	}
	if u.IsBarred() {
		code.Hash = ""
	}
	return append(slices.Concat(u.register(attempt.Phone), u.finishMove(attempt.Phone)), &events.CodeRequested{
		RequestID: code.RequestID, ExpiresAt: now.Add(p.CodeTTL), Hash: events.Private(code.Hash), Device: events.Private(attempt.Device),
		Fixed: code.Fixed, KnownDevice: device, AfterPassword: code.afterPassword,
	}), nil
}

// repeatCode answers a request that is sent again. Its code must not go out twice, so it stands only while that works.
func (u *User) repeatCode(request id.CodeRequest, now time.Time) error {
	if !u.code(request).isLive(now) {
		return fault.ConfirmationExpired
	}
	return nil
}

// IsCodeInDoubt reports whether no provider has confirmed a request's SMS.
func (u *User) IsCodeInDoubt(request id.CodeRequest) bool {
	return u.code(request) != nil && u.code(request).InDoubt
}

// Asker is who wants a code, as far as anyone can tell before it is confirmed.
type Asker int

// The askers. A Newcomer gives a number whose account was never used, and a Customer one whose account was.
const (
	Newcomer Asker = iota
	Customer
	KnownDevice
)

// AskerIn says who makes an attempt.
func (u *User) AskerIn(attempt Attempt, now time.Time) Asker {
	return u.asker(u.deviceIn(attempt, now))
}

// AskerOf says who has asked for a code. A move counts as a newcomer, since it can name any number.
func (u *User) AskerOf(request id.CodeRequest) Asker {
	if code := u.code(request); code != nil && !code.ForMove {
		return u.asker(code.Device)
	}
	return Newcomer
}

func (u *User) asker(device id.KnownDevice) Asker {
	if !device.IsZero() {
		return KnownDevice
	} else if u.IsUnused() {
		return Newcomer
	}
	return Customer
}

// WithdrawCode takes back a code that was surely not sent, so that it costs the person no wait.
func (u *User) WithdrawCode(request id.CodeRequest) []events.Event {
	if u.code(request) == nil {
		return nil
	}
	return []events.Event{&events.CodeNotSent{RequestID: request}}
}

// DoubtCode notes that a code may not have been sent.
func (u *User) DoubtCode(request id.CodeRequest) []events.Event {
	if u.code(request) == nil {
		return nil
	}
	return []events.Event{&events.CodeInDoubt{RequestID: request}}
}

// Resends counts the codes that the same caller asked for shortly before one, and did not use.
func (u *User) Resends(request id.CodeRequest) (n int) {
	code := u.code(request)
	for _, c := range u.codes {
		if code != nil && c.ID != request && c.codeBudget == code.codeBudget && !c.Spent &&
			code.RequestedAt.Sub(c.RequestedAt) < resendWindow {
			n++
		}
	}
	return n
}

// cancelCodes sees to it that whoever is being thrown out has no way back in hand.
func (u *User) cancelCodes(now time.Time) []events.Event {
	if now.Sub(u.firstFactorAt) < TicketLife || slices.ContainsFunc(u.codes, func(c codeRequest) bool { return c.isLive(now) }) {
		return []events.Event{&events.CodesCancelled{}}
	}
	return nil
}

// spendCodes leaves them counted in the allowances.
func (u *User) spendCodes(except id.CodeRequest) {
	for i, code := range u.codes {
		u.codes[i].Spent = code.Spent || code.ID != except
	}
	u.epoch, u.firstFactorAt = u.epoch+1, time.Time{}
}

// ResendAt is when the app may offer another code, given that one was just requested.
func (u *User) ResendAt(request id.CodeRequest, p Policy, now time.Time) time.Time {
	if code := u.code(request); code != nil && p.Throttle {
		return u.nextCodeAt(code.codeBudget)
	}
	return now.Add(codeCooldown)
}

func (g Guess) judge(u *User, t trial) (events.Proof, []events.Event, error) {
	if err := u.mayGuess(t); err != nil {
		return events.Proof{}, nil, err
	}
	code := u.code(g.RequestID)
	if code == nil || code.ForMove {
		return events.Proof{}, nil, fault.ConfirmationInvalid
	}
	return g.against(*code, u.liveCodesBefore(*code, t.now), t)
}

// against judges a guess at a code, which works once. A slow SMS makes people ask again, so the code of an
// earlier request counts too. A code stops working after five wrong guesses, whichever requests they named.
func (g Guess) against(code codeRequest, earlier []codeRequest, t trial) (none events.Proof, _ []events.Event, _ error) {
	switch {
	case code.Spent:
		return none, nil, fault.ConfirmationInvalid
	case code.Failures >= codeAttempts:
		return none, nil, fault.ConfirmationExhausted
	case !t.now.Before(code.ExpiresAt):
		return none, nil, fault.ConfirmationExpired
	case g.matches(code) && !code.isLive(t.now):
		return none, nil, fault.ConfirmationExhausted
	case g.matches(code):
		return events.Proof{Method: events.SMS, RequestID: code.ID, AfterPassword: code.AfterPassword}, nil, nil
	}

	failure := t.failed(events.SMS)
	failure.RequestID = code.ID
	for _, other := range earlier {
		if g.matches(other) {
			return events.Proof{Method: events.SMS, RequestID: other.ID, LaterRequestID: code.ID,
				AfterPassword: code.AfterPassword}, nil, nil
		}
		failure.AlsoTried = append(failure.AlsoTried, other.ID)
	}
	if code.Failures+1 == codeAttempts {
		return none, []events.Event{failure}, fault.ConfirmationExhausted
	}
	return none, []events.Event{failure}, fault.ConfirmationInvalid
}

// liveCodesBefore keeps to one purse, so that a stranger's guesses cost a known device's code nothing.
// It returns at most as many as a day's limit allows, so that an event stays small without limits too.
func (u *User) liveCodesBefore(code codeRequest, now time.Time) []codeRequest {
	alike := slices.DeleteFunc(slices.Clone(u.codes), func(c codeRequest) bool { return c.codeBudget != code.codeBudget })
	i := slices.Index(alike, code)
	return slices.DeleteFunc(alike[max(0, i-codesPerDay):i], func(c codeRequest) bool { return !c.isLive(now) })
}

func (u *User) register(number phone.Number) []events.Event {
	if u.profile.Phone != "" { // an account that exists can have lost it to damage
		return nil
	}
	return []events.Event{&events.UserRegistered{Phone: events.Private(number.Canonical())}}
}

// freeAt returns when fewer than limit of some codes will lie within a window. One that is excused counts only while it can be guessed at.
func (u *User) freeAt(counts func(codeBudget) bool, limit int, window time.Duration) time.Time {
	var ends []time.Time
	excuses := excusedCodesPerDay
	for _, code := range slices.Backward(u.codes) {
		end := code.RequestedAt.Add(window)
		if code.isExcused() && excuses > 0 && code.ExpiresAt.Before(end) {
			end, excuses = code.ExpiresAt, excuses-1
		}
		if counts(code.codeBudget) && !code.Pardoned {
			ends = append(ends, end)
		}
	}
	if len(ends) < limit {
		return time.Time{}
	}
	slices.SortFunc(ends, time.Time.Compare)
	return ends[len(ends)-limit]
}

func (u *User) nextCodeAt(from codeBudget) time.Time {
	own := func(p codeBudget) bool { return p.Device == from.Device && p.ForMove == from.ForMove }
	// A device on probation must not use up the codes of those that are trusted.
	known := func(p codeBudget) bool { return !p.Device.IsZero() && (from.OnProbation || !p.OnProbation) }
	waits := []time.Time{u.freeAt(own, codesPerHour, time.Hour), u.freeAt(own, codesPerDay, day)}
	if known(from) {
		waits = append(waits, u.freeAt(known, knownCodesPerDay, day))
	}
	if from.ForMove || !u.allowanceOf(from.Device).CooldownWaived {
		waits = append(waits, u.freeAt(own, 1, codeCooldown))
	}
	return slices.MaxFunc(waits, time.Time.Compare)
}

func (u *User) code(request id.CodeRequest) *codeRequest {
	if i := slices.IndexFunc(u.codes, func(c codeRequest) bool { return c.ID == request }); i >= 0 {
		return &u.codes[i]
	}
	return nil
}

// addCode keeps the last few codes, as many more as the allowances can count, and any that are still live.
func (u *User) addCode(added codeRequest) {
	const mostInADay = 2*codesPerDay + 2*knownCodesPerDay + excusedCodesPerDay
	newer, now := len(u.codes), added.RequestedAt
	u.codes = append(slices.DeleteFunc(u.codes, func(c codeRequest) bool {
		newer--
		counted := newer < codesPerDay || newer < mostInADay && now.Sub(c.RequestedAt) < day
		return !counted && (c.Spent || !now.Before(c.ExpiresAt))
	}), added)
}
