package user

import (
	"slices"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

const (
	failuresPerLockout = 10
	// After so many failures only an SMS signs in. Lockouts alone would let a
	// 4-digit PIN fall in 11 days, and let a stranger lock someone out for ever.
	failuresUntilSMSOnly = 30
	maxSessions          = 100
)

// Attempt is what comes with a sign-in, whatever its method.
type Attempt struct {
	Family      id.Family // to start if it succeeds
	Platform    events.Platform
	Device      events.Device
	Attribution events.Attribution
	FirstName   string
}

// Comparison is the result of hashing a guess, which is too slow to do inside a decision.
type Comparison struct {
	Method  events.Method
	Against secret.Hash
	Matched bool
}

// IsBarred reports whether the account's status forbids signing in.
func (u *User) IsBarred() bool {
	return u.profile.Status == events.Blocked || u.profile.Status == events.Archived
}

// Challenge returns the hash to compare a PIN or password with, or why it will
// not be compared. The hash is empty for an unknown user or an unset secret.
func (u *User) Challenge(method events.Method, now time.Time) (secret.Hash, error) {
	hash, err := u.ChallengeFirstFactor(method, now)
	if hash != "" && u.profile.TwoFactor {
		return "", fault.TwoFactorRequired
	}
	return hash, err
}

// SignInBySecret signs in with a PIN or password. It checks all again on
// current state, so parallel guesses get no more verdicts than the limit.
func (u *User) SignInBySecret(c Comparison, attempt Attempt, p Policy, now time.Time) ([]events.Event, error) {
	if _, err := u.Challenge(c.Method, now); err != nil {
		return nil, err
	}
	if failure, err := u.judge(c, attempt, p, now); err != nil {
		return failure, err
	}
	return u.signIn(events.UserSignedIn{Method: c.Method}, attempt, p, now), nil
}

// VerifyPassword is SignInBySecret, except that under 2FA the right password earns an SMS code.
func (u *User) VerifyPassword(c Comparison, attempt Attempt, code Code, p Policy, now time.Time) ([]events.Event, error) {
	if !u.profile.TwoFactor {
		return u.SignInBySecret(c, attempt, p, now)
	}
	if _, err := u.ChallengeFirstFactor(c.Method, now); err != nil {
		return nil, err
	}
	if failure, err := u.judge(c, attempt, p, now); err != nil {
		return failure, err
	}
	return u.RequestCode(u.profile.Phone, code, attempt.Device, p, now)
}

// ChallengeFirstFactor is Challenge for a caller who will go on to the second factor.
func (u *User) ChallengeFirstFactor(method events.Method, now time.Time) (secret.Hash, error) {
	if u.profile.Erased || !u.Exists() {
		return "", nil
	}
	if err := u.maySignIn(now); err != nil {
		return "", err
	}
	hash := u.credential(method)
	if hash != "" && u.failures >= failuresUntilSMSOnly {
		return "", fault.TwoFactorRequired
	}
	return hash, nil
}

func (u *User) judge(c Comparison, attempt Attempt, p Policy, now time.Time) ([]events.Event, error) {
	switch hash := u.credential(c.Method); {
	case hash == "" || hash != c.Against: // unset, or replaced since the comparison
		return nil, fault.SignInFailed
	case c.Matched:
		return nil, nil
	}
	failure := []events.Event{attempt.failed(c.Method)}
	if (u.failures+1)%failuresPerLockout == 0 {
		failure = append(failure, &events.UserLockedOut{Until: now.Add(p.Lockout)})
	}
	return failure, fault.SignInFailed
}

func (u *User) maySignIn(now time.Time) error {
	switch {
	case u.profile.Erased || !u.Exists():
		return fault.SignInFailed
	case u.IsBarred():
		return fault.UserBlocked
	}
	return u.lockout(now)
}

func (u *User) lockout(now time.Time) error {
	if now.Before(u.profile.LockedUntil) {
		return fault.UserLockedOut.RetryAfter(u.profile.LockedUntil.Sub(now))
	}
	return nil
}

// signIn completes an event that says only how the user proved who they are.
func (u *User) signIn(signedIn events.UserSignedIn, attempt Attempt, p Policy, now time.Time) []events.Event {
	var outcome []events.Event
	if active := u.ActiveSessions(now); len(active) >= maxSessions {
		idlest := slices.MinFunc(active, func(a, b Session) int { return a.CreatedAt.Compare(b.CreatedAt) })
		outcome = u.revoke([]Session{idlest}, cause{reason: events.SessionLimit})
	}

	// The referrer counts until the name is filled: that is when referral hears of the person.
	public := u.profile.Public
	if public.FirstName != "" {
		attempt.FirstName, attempt.Attribution.ReferrerURL = "", ""
	} else if attempt.Attribution.ReferrerURL != "" {
		public.ReferrerURL = attempt.Attribution.ReferrerURL
	}

	signedIn.SessionID, signedIn.ExpiresAt, signedIn.Platform = id.SessionOf(attempt.Family, 0), p.sessionEnd(now, now), attempt.Platform
	signedIn.Device, signedIn.Attribution = events.Private(attempt.Device), events.Private(attempt.Attribution)
	outcome = append(outcome, &signedIn)
	if attempt.FirstName != "" {
		public.FirstName = attempt.FirstName
		outcome = append(outcome, &events.UserRenamed{Status: events.Active, Public: events.Private(public)})
	}
	return outcome
}

func (a Attempt) failed(method events.Method) *events.SignInFailed {
	return &events.SignInFailed{Method: method, Platform: a.Platform, Device: events.Private(a.Device)}
}

func (u *User) credential(method events.Method) secret.Hash {
	if hash, _ := u.credentialFields(method); hash != nil {
		return *hash
	}
	return ""
}

// credentialFields returns where a method's hash is kept, or nil for a method that has none.
func (u *User) credentialFields(method events.Method) (hash *secret.Hash, isSet *bool) {
	switch method {
	case events.PinCode:
		return &u.pinHash, &u.profile.HasPinCode
	case events.Password:
		return &u.passwordHash, &u.profile.HasPassword
	case events.SMS:
	}
	return nil, nil
}
