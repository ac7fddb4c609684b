package user

import (
	"cmp"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

// A browser's cookie is a refresh token that cannot be retried under a key. When a replaced cookie comes again, it may be from another
// tab, from a browser that lost the answer, or from a copy. So it is answered, but each time with a different successor.
// One browser keeps only one of those. Two holders keep two, and when either is replaced, the other is found out.

// maxSiblings is more than one browser's tabs ask for. Without it, a copy could go on with the parent and starve the owner of answers.
const maxSiblings = 100

// cookies says which generations are good beside the newest.
type cookies struct {
	// Skipped is how many lie between the newest and its parent, which is the cookie that it replaced.
	Skipped uint32 `json:",omitzero"`
	// Siblings counts the other successors of that parent. The last of them are Twins of the newest:
	// they were given within one grace period, which began at Since.
	Siblings uint32    `json:",omitzero"`
	Twins    uint32    `json:",omitzero"`
	Since    time.Time `json:",omitzero"`
}

// Replaces reports whether a cookie is the parent of the newest.
func (s *Session) Replaces(cookie id.Session) bool {
	return id.Generation(cookie)+1+s.Cookies.Skipped == id.Generation(s.ID)
}

func (s *Session) takesCookie(cookie id.Session) bool {
	return s.Replaces(cookie) && s.Cookies.Siblings < maxSiblings || id.Generation(cookie)+s.Cookies.Siblings >= id.Generation(s.ID)
}

func (s *Session) cookiesGivenAt() time.Time { return cmp.Or(s.Cookies.Since, s.CreatedAt) }

func (s *Session) noteCookie(e *events.SessionRotated) {
	next := cookies{Skipped: e.Skipped}
	if s.Replaces(e.Shown()) {
		next.Siblings = s.Cookies.Siblings + 1
	}
	if e.Twin {
		next.Twins, next.Since = s.Cookies.Twins+1, s.cookiesGivenAt()
	}
	s.Cookies = next
}

// Visit judges a browser's cookie, and replaces one that has lived its life. One that has siblings lives only for the grace period,
// in which other tabs may still bring its parent.
func (u *User) Visit(cookie Presented, life time.Duration, p Policy, now time.Time) ([]events.Event, error) {
	session, alarm, err := u.admit(cookie, p, now)
	if err != nil {
		return alarm, err
	}
	if session.Cookies.Siblings > 0 {
		life = min(life, p.RefreshGrace)
	}
	if id.Generation(cookie.Session)+session.Cookies.Twins >= id.Generation(session.ID) && now.Sub(session.cookiesGivenAt()) < life {
		return nil, nil
	}
	return []events.Event{session.nextCookie(cookie, p, now)}, nil
}

func (s *Session) nextCookie(cookie Presented, p Policy, now time.Time) *events.SessionRotated {
	next := s.rotation(cookie.From, p, now)
	next.Skipped = id.Generation(s.ID) - min(id.Generation(cookie.Session), id.Generation(s.ID))
	next.Twin = s.Replaces(cookie.Session) && now.Sub(s.cookiesGivenAt()) < p.RefreshGrace
	return next
}

// StepUpInBrowser gives the step-up to a new cookie alone. If that is lost, the same proof with the same key gets another.
func (u *User) StepUpInBrowser(cookie Presented, claim Claim, attempt Attempt, p Policy, now time.Time) ([]events.Event, error) {
	session, alarm, err := u.admit(cookie, p, now)
	if err != nil {
		return alarm, err
	}
	next := session.nextCookie(cookie, p, now)
	_, isRetry := session.lastStepUp(func(up stepUp) bool {
		return up.RetryKey != "" && up.RetryKey == attempt.RetryKey && now.Sub(up.Assurance.At) < TicketLife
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
	return s.keepingStepUps(func(up stepUp) bool { return up.isHeldBy(id.Generation(cookie)) && up.Assurance.Network == from })
}
