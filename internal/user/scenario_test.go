package user

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// A rule's test reads: given earlier events, when a rule runs, then these events follow.

var (
	anna, admin    = id.User{1}, id.User{9}
	mobile, laptop = id.Session{2}, id.Session{3}
	now            = time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)
	policy         = Policy{
		CodeTTL: 5 * time.Minute, Lockout: 15 * time.Minute, RefreshGrace: 10 * time.Second,
		SessionIdleTTL: day, SessionMaxTTL: 3 * day, Throttle: true,
	}
)

var everyField = cmp.AllowUnexported(User{}, knownDevice{}, codeRequest{})

const number phone.Number = "+79123456789"

type scenario struct {
	t       *testing.T
	user    *User
	now     time.Time
	decided []events.Event
	refusal error
	history History
	trail   *Trail
	// by is the session that the request in hand has shown.
	by id.Session
}

func given(t *testing.T, history ...events.Event) *scenario {
	return (&scenario{t: t, user: New(anna), now: now, trail: NewTrail(nil)}).and(history...)
}

func (s *scenario) and(history ...events.Event) *scenario {
	for _, event := range history {
		s.trail.Follow(event, s.by, s.now)
		if s.user.Apply(event, s.now); ShapesBaseline(event) {
			s.history.Events = append(s.history.Events, Happening{event, s.now})
		}
	}
	return s
}

func (s *scenario) times(n int, history ...events.Event) *scenario {
	return s.and(slices.Repeat(history, n)...)
}

func (s *scenario) after(d time.Duration) *scenario {
	s.now = s.now.Add(d)
	return s
}

type rule func(*User, time.Time) ([]events.Event, error)

func (s *scenario) when(decide rule) *scenario {
	s.t.Helper()
	before := s.user.Clone()
	s.decided, s.refusal = decide(s.user, s.now)
	if diff := cmp.Diff(before, s.user, everyField); diff != "" {
		s.t.Errorf("the rule changed the state:\n%s", diff)
	}
	return s
}

// request runs a rule as the journal does, with its aftermath.
func (s *scenario) request(on Occasion, can Channels, decide rule) *scenario {
	s.t.Helper()
	s.when(func(u *User, now time.Time) ([]events.Event, error) {
		decided, refusal := decide(u, now)
		return append(decided, u.Aftermath(decided, on, can, now)...), refusal
	})
	defer func() { s.by = id.Session{} }()
	s.by = on.Session
	return s.and(s.decided...)
}

func (s *scenario) from(session id.Session, decide rule) *scenario {
	s.t.Helper()
	return s.request(Occasion{Session: session}, Channels{}, decide)
}

func reads(*User, time.Time) ([]events.Event, error) { return nil, nil }

func (s *scenario) then(want ...events.Event) { s.t.Helper(); s.thenRefused(nil, want...) }

var testedApart = cmpopts.IgnoreFields(events.SessionRevoked{}, "EndsAll")

func (s *scenario) thenRefused(refusal error, want ...events.Event) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.decided, testedApart); diff != "" || !errors.Is(s.refusal, refusal) {
		s.t.Errorf("got %#v, want %#v; events (-want +got):\n%s", s.refusal, refusal, diff)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

var (
	registered  = &events.UserRegistered{Phone: events.Private(number)}
	erased      = &events.UserErased{}
	held        = &events.LegalHoldSet{Held: true}
	twoFactorOn = &events.TwoFactorSet{Enabled: true}
	wrongPin    = &events.SignInFailed{Method: events.PinCode}
	lockedOut   = &events.UserLockedOut{Until: now.Add(15 * time.Minute)}
)

func signedIn(session id.Session) *events.UserSignedIn { return signedInBy(events.PinCode, session) }

func signedInBy(method events.Method, session id.Session) *events.UserSignedIn {
	return &events.UserSignedIn{SessionID: session, Method: method, ExpiresAt: now.Add(day)}
}

func rotated(session id.Session) *events.SessionRotated {
	return &events.SessionRotated{SessionID: id.Successor(session), ExpiresAt: now.Add(day)}
}

func revoked(session id.Session, reason events.Reason, by id.User) *events.SessionRevoked {
	return &events.SessionRevoked{SessionID: session, UserID: anna, Reason: reason, By: by}
}

func signedOut(session id.Session) events.Event { return revoked(session, events.UserLogout, anna) }

func credentialSet(method events.Method, hash secret.Hash) events.Event {
	return &events.CredentialSet{Method: method, Hash: events.Private(hash)}
}

func pinSet(hash secret.Hash) events.Event { return credentialSet(events.PinCode, hash) }

func named(name, referrer string) events.Event {
	return &events.UserRenamed{Status: events.Active, Public: events.Private(events.PublicProfile{FirstName: name, ReferrerURL: referrer})}
}

func statusSet(status events.Status) events.Event { return &events.UserStatusChanged{Status: status} }
