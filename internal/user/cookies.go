package user

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// maxSiblings is more than one browser's tabs ask for. Without it, a copy could go on with the parent and starve the owner of answers.
const maxSiblings = 100

// isStale reports whether a cookie is older than the parent of the newest. Only the grace period lets such a one in.
func (s *Session) isStale(cookie id.Session) bool {
	return s.behind(cookie) > int64(s.Successors.Skipped)+1
}

// Visit judges a browser's cookie. It gives a new one for one that has been replaced, or has lived its life.
func (u *User) Visit(cookie Presented, life time.Duration, p Policy, now time.Time) ([]events.Event, error) {
	session, alarm, err := u.admit(cookie, p, now)
	if err != nil {
		return alarm, err
	}
	isYoung := now.Sub(session.twinsGivenAt()) < life
	if session.isStale(cookie.Session) || isYoung && session.behind(cookie.Session) <= int64(session.Successors.Twins) {
		return nil, nil
	}
	next := session.rotation(cookie, p, now)
	next.Twin = isYoung && session.Replaces(cookie.Session)
	return []events.Event{next}, nil
}

// StepUpInBrowser gives the step-up to a new cookie alone. If that is lost, the same proof with the same key gets another.
func (u *User) StepUpInBrowser(cookie Presented, claim Claim, attempt Attempt, p Policy, now time.Time) ([]events.Event, error) {
	session, alarm, err := u.admit(cookie, p, now)
	if err != nil {
		return alarm, err
	}
	next := session.rotation(cookie, p, now)
	_, isRetry := session.lastStepUp(func(up stepUp) bool {
		return up.RetryKey != "" && up.RetryKey == attempt.RetryKey && now.Sub(up.Assurance.At) < TicketLife &&
			up.Assurance.Network == attempt.Device.Network() && up.isFor(attempt.App, attempt.Registration)
	})
	if isRetry && u.mayGuess(u.trial(attempt, p, now)) == nil { // or guesses at the used code would go uncounted
		next.RetryKey = attempt.RetryKey
		return []events.Event{next}, nil
	}
	steppedUp, err := u.After([]events.Event{next}, now).StepUp(next.SessionID, claim, attempt, p, now)
	if err != nil {
		return steppedUp, err
	}
	return append([]events.Event{next}, steppedUp...), nil
}

// AsHeldWith leaves a browser's session only the step-ups that were given to a cookie or its forebears, in the network where it is now.
func (s Session) AsHeldWith(cookie id.Session, from events.Network) Session {
	return s.keepingStepUps(func(up stepUp) bool {
		return !s.isStale(cookie) && up.isHeldBy(id.Generation(cookie)) && up.Assurance.Network == from
	})
}
