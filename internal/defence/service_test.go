package defence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/throttle"
	"pin.internal/identity/internal/user"
)

// service runs the real rules of accounts, budgets and findings, with maps in place of Postgres and no hashing.
type service struct {
	now      time.Time
	guesses  Guesses
	codes    Codes
	watching bool

	clues    map[ruleAt][]sighting
	regulars map[Source]int
	raisedAt map[ruleAt]time.Time

	// sent counts the codes of each hour.
	sent         map[time.Time]int
	refusedCodes [user.KnownDevice + 1]int

	tried, judged, sentToSMS, opened int
}

type ruleAt struct {
	rule   events.Rule
	source Source
}

type sighting struct {
	user id.User
	at   time.Time
}

type account struct {
	*user.User
	pin  int
	home events.Device
	// known is the device that its owner signs in on.
	known id.KnownDevice
}

var codesInAll = throttle.Rate{Count: 10_000, Period: time.Hour}

var policy = user.Policy{Lockout: 15 * time.Minute, SessionIdleTTL: 30 * Day, SessionMaxTTL: 90 * Day, Probation: 72 * time.Hour}

func newService(defended, watching bool) *service {
	s := &service{watching: watching, clues: map[ruleAt][]sighting{}, regulars: map[Source]int{}, raisedAt: map[ruleAt]time.Time{},
		sent: map[time.Time]int{}}
	if defended {
		s.guesses = Guesses{DefaultPerAddress, DefaultInAll, debts{}, func() time.Time { return s.now }}
		s.codes = Codes{codesInAll, debts{}, s.guesses.Now}
	}
	return s
}

func (s *service) open(number id.User, pin int, home events.Device, at time.Time) *account {
	a := &account{user.New(number), pin, home, id.KnownDevice(number)}
	a.Apply(&events.UserRegistered{}, at)
	a.Apply(&events.UserSignedIn{KnownDevice: a.known}, at)
	a.Apply(&events.CredentialSet{Method: events.PinCode, Hash: events.Private[secret.Hash]("a hash")}, at)
	s.regulars[SourceOf(events.NetworkSource, home)]++
	s.regulars[SourceOf(events.WideSource, home)]++
	return a
}

// tryPin does what signin.Attempts does.
func (s *service) tryPin(a *account, pin int, from events.Device, shown id.KnownDevice) error {
	s.tried++
	attempt := user.Attempt{Device: from, Shown: []id.KnownDevice{shown}, NewDevice: id.KnownDevice(id.NewTicket())}
	c := user.Comparison{Method: events.PinCode, Against: a.Credential(events.PinCode), Matched: pin == a.pin}
	if _, err := a.Challenge(c, attempt, policy, s.now); err != nil {
		return err
	}
	if !a.Knows(attempt, s.now) {
		refund, err := s.guesses.Take(context.Background(), from)
		if _, over := errors.AsType[OverBudget](err); over {
			s.sentToSMS++
			s.append(a, &events.SignInRefused{OverBudget: true, Device: events.Private(from)})
			return err
		} else if c.Matched {
			refund()
		}
	}
	decided, err := a.SignIn(c, attempt, policy, s.now)
	s.append(a, decided...)
	if s.judged++; err == nil {
		s.opened++
	}
	return err
}

// askForCode does what sms.Courier does.
func (s *service) askForCode(a *account, from events.Device, shown id.KnownDevice) (isSent bool) {
	hour, asker := s.now.Truncate(codesInAll.Period), a.AskerIn(user.Attempt{Shown: []id.KnownDevice{shown}}, s.now)
	if _, err := s.codes.Take(context.Background(), from, asker); err != nil || s.sent[hour] >= ShareOf(asker, codesInAll.Count) {
		s.refusedCodes[asker]++
		return false
	}
	s.sent[hour]++
	s.append(a, &events.CodeRequested{Device: events.Private(from), KnownDevice: shown})
	return true
}

func (s *service) signInBySMS(a *account, from events.Device) {
	if s.askForCode(a, from, id.KnownDevice{}) {
		s.append(a, &events.UserSignedIn{Method: events.SMS, Device: events.Private(from)})
	}
}

func (s *service) append(a *account, decided ...events.Event) {
	for _, event := range decided {
		if a.Apply(event, s.now); s.watching {
			for _, clue := range Clues(events.Stored{Owner: a.Profile().ID, Event: event}) {
				s.count(a.Profile().ID, clue)
			}
		}
	}
}

// count does what the detector and its read model do.
func (s *service) count(user id.User, clue Clue) {
	at := ruleAt{clue.Rule, SourceOf(clue.By, clue.From)}
	if _, raised := s.raisedAt[at]; raised || clue.Follows {
		return
	}
	s.clues[at] = append(slices.DeleteFunc(s.clues[at], func(old sighting) bool { return old.user == user }), sighting{user, s.now})
	tally := Tally{Rule: clue.Rule, Regulars: s.regulars[at.source]}
	for _, seen := range s.clues[at] {
		if s.now.Sub(seen.at) < Day {
			tally.InADay++
		}
		if s.now.Sub(seen.at) < Burst {
			tally.InABurst++
		}
	}
	if tally.Span() > 0 {
		s.raisedAt[at] = s.now
	}
}

type debt struct {
	Budget
	Source
}

type debts map[debt]time.Time

func (d debts) Read(_ context.Context, charges []Charge) (forgivenAt []time.Time, _ error) {
	for _, c := range charges {
		forgivenAt = append(forgivenAt, d[debt{c.Budget, c.Source}])
	}
	return forgivenAt, nil
}

func (d debts) Add(ctx context.Context, charges []Charge, times int, now time.Time) ([]time.Time, error) {
	for _, c := range charges {
		of := debt{c.Budget, c.Source}
		d[of] = slices.MaxFunc([]time.Time{d[of], now}, time.Time.Compare).Add(time.Duration(times) * c.Cost)
	}
	return d.Read(ctx, charges)
}

func TestOneNetworkCannotUseUpASmallBudgetOfGuesses(t *testing.T) {
	now := midnight
	guesses := Guesses{DefaultPerAddress, throttle.Rate{Count: 250, Period: time.Hour}, debts{}, func() time.Time { return now }}
	for n := range 400 {
		_, _ = guesses.Take(t.Context(), events.Device{IPAddress: fmt.Sprint("203.0.113.", n%256)})
	}
	_, err := guesses.Take(t.Context(), events.Device{IPAddress: "198.18.0.1"})
	equal(t, "a guess from elsewhere is judged", err == nil, true)
	now = now.Add(Day / 400)
	_, err = guesses.Take(t.Context(), events.Device{IPAddress: "203.0.113.255"})
	equal(t, "the network's own comes back at its usual rate", err == nil, true)
}
