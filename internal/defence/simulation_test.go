package defence

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/test/machine"
)

var seed = flag.Uint64("seed", 1, "varies the simulation")

// What the simulation assumes. README.md says it in words.
const (
	users           = 100_000
	sharedAddresses = 20
	pins            = 10_000
	newPhones       = 0.02
	typos           = 0.08
	forgetful       = 0.03
)

var midnight = time.Date(2026, 3, 3, 0, 0, 0, 0, time.UTC)

// day is what happens in one, in order once it is played.
type day struct {
	*service
	random   *rand.Rand
	accounts []*account
	script   []happening
	// turnedAway counts the honest sign-ins that the budgets sent to SMS.
	turnedAway int
}

type happening struct {
	at time.Duration
	do func()
}

// honestDay has each user sign in once, most of them in the daytime. Half of the shared addresses are in one network.
func honestDay(s *service) *day {
	d := &day{service: s, random: rand.New(rand.NewPCG(*seed, 0))}
	for i := range users {
		home := events.Device{ID: fmt.Sprint("phone-", i), IPAddress: fmt.Sprintf("10.%d.%d.%d", i%80, i/80%256, i/80/256)}
		if shared := i / 3 % sharedAddresses; i%3 == 0 {
			home.IPAddress = fmt.Sprintf("100.64.%d.%d", max(0, shared-9), shared)
		}
		var number id.User
		binary.BigEndian.PutUint64(number[:], uint64(i+1))
		a := s.open(number, d.random.IntN(pins), home, midnight.Add(-30*Day))
		d.accounts = append(d.accounts, a)
		d.at(time.Duration((d.random.Float64()+d.random.Float64())/2*float64(Day)), d.honestSignIn(a))
	}
	return d
}

func (d *day) honestSignIn(a *account) func() {
	from, shown, mistakes, givesUp := a.home, a.known, 0, d.random.Float64() < forgetful
	if d.random.Float64() < newPhones {
		from.ID, shown = "new-"+from.ID, id.KnownDevice{}
	}
	for d.random.Float64() < typos || givesUp && mistakes < 5 {
		mistakes++
	}
	return func() {
		var err error
		for try := 0; try <= mistakes && (try == 0 || errors.Is(err, fault.SignInFailed)); try++ {
			pin := a.pin
			if try < mistakes || givesUp {
				pin = -1
			}
			err = d.tryPin(a, pin, from, shown)
		}
		if _, over := errors.AsType[OverBudget](err); over {
			d.turnedAway++
		}
		if err != nil && shown.IsZero() {
			d.signInBySMS(a, from)
		}
	}
}

func (d *day) at(at time.Duration, do func()) { d.script = append(d.script, happening{at, do}) }

func (d *day) play() {
	slices.SortStableFunc(d.script, func(a, b happening) int { return int(a.at - b.at) })
	for _, h := range d.script {
		d.now = midnight.Add(h.at)
		h.do()
	}
}

// guess spreads guesses evenly over the day, and returns where their outcomes are counted.
func (d *day) guess(guesses, addresses int) *struct{ judged, opened int } {
	outcome := new(struct{ judged, opened int })
	for i := range guesses {
		a, pin, n := d.accounts[d.random.IntN(users)], d.random.IntN(pins), i%addresses
		from := events.Device{IPAddress: fmt.Sprintf("198.%d.%d.1", n/256, n%256)}
		d.at(Day/time.Duration(guesses)*time.Duration(i), func() {
			judged, opened := d.judged, d.opened
			_ = d.tryPin(a, pin, from, id.KnownDevice{})
			outcome.judged, outcome.opened = outcome.judged+d.judged-judged, outcome.opened+d.opened-opened
		})
	}
	return outcome
}

func TestSimulatedHonestDayRaisesNothingAndSendsAlmostNobodyToSMS(t *testing.T) {
	t.Parallel()
	d := honestDay(newService(true, true))
	d.play()
	t.Logf("%d PINs tried, %d right; %d findings; %d sign-ins sent to SMS", d.tried, d.opened, len(d.raisedAt), d.turnedAway)
	equal(t, "findings, and whether 0.1% went to SMS", []any{len(d.raisedAt), d.turnedAway >= users/1000}, []any{0, false})
}

func TestSimulatedAddressHasAtMostAHundredGuessesJudged(t *testing.T) {
	t.Parallel()
	d := honestDay(newService(true, false))
	attack := d.guess(200_000, 1)
	d.play()
	t.Logf("%d guesses judged; %d honest sign-ins sent to SMS", attack.judged, d.turnedAway)
	equal(t, "within bounds", []bool{attack.judged > 0, attack.judged <= 100, d.turnedAway < users/1000}, []bool{true, true, true})
}

func TestSimulatedMillionGuessesOpenATwentiethAsManyAccounts(t *testing.T) {
	machine.OnlyIfLong(t)
	t.Parallel()
	var opened []int
	for _, defended := range []bool{false, true} {
		d := honestDay(newService(defended, false))
		attack := d.guess(1_000_000, 10_000)
		d.play()
		t.Logf("defended %t: %d judged, %d opened; %d honest sign-ins sent to SMS", defended, attack.judged, attack.opened, d.turnedAway)
		opened = append(opened, attack.opened)
	}
	equal(t, "a twentieth", opened[1]*20 <= opened[0] && opened[0] > 50, true)
}

func TestSimulatedWavesAreFoundByTheirTenthAccount(t *testing.T) {
	t.Parallel()
	d := honestDay(newService(true, true))
	phish, guess := d.signInBySMS, func(a *account, from events.Device) { _ = d.tryPin(a, -1, from, id.KnownDevice{}) }
	network := func(text string) Source { return ParseSource(events.NetworkSource, text) }
	waves := []struct {
		want  ruleAt
		every time.Duration
		do    func(*account, events.Device)
		from  events.Device // with a number for %d
	}{
		{ruleAt{events.Guessing, network("198.51.100.0/24")}, time.Second, guess, events.Device{IPAddress: "198.51.100.%d"}},
		{ruleAt{events.NewDevices, network("203.0.113.0/24")}, time.Hour, phish, events.Device{IPAddress: "203.0.113.%d"}},
		{ruleAt{events.NewDevices, Source{DeviceID: "emulator"}}, time.Hour, phish,
			events.Device{ID: "emulator", IPAddress: "198.18.%d.1"}},
		{ruleAt{events.Guessing, network("100.64.5.0/24")}, 10 * time.Second, guess, events.Device{IPAddress: "100.64.5.%d"}},
	}
	for _, wave := range waves {
		for n := range 12 {
			a, from := d.accounts[d.random.IntN(users)], events.Device{ID: wave.from.ID, IPAddress: fmt.Sprintf(wave.from.IPAddress, n)}
			d.at(12*time.Hour+time.Duration(n)*wave.every, func() { wave.do(a, from) })
		}
	}
	d.play()
	for _, wave := range waves {
		raisedAt, raised := d.raisedAt[wave.want]
		equal(t, fmt.Sprint(wave.want), raised && !raisedAt.After(midnight.Add(12*time.Hour+9*wave.every)), true)
	}
	equal(t, "findings", len(d.raisedAt), len(waves))
}

// flood asks for codes in four minutes at noon, and returns where those that are sent are counted.
func (d *day) flood(requests int, to func() *account, address func(n int) string) (sent *int) {
	sent = new(int)
	for n := range requests {
		a, from := to(), events.Device{IPAddress: address(n)}
		d.at(12*time.Hour+4*time.Minute/time.Duration(requests)*time.Duration(n), func() {
			if d.askForCode(a, from, id.KnownDevice{}) {
				*sent++
			}
		})
	}
	return sent
}

func newNumber() *account { return &account{User: user.New(id.User(id.NewTicket()))} }

func TestSimulatedFloodOfCodesFromOneNetworkIsFoundAndRefusesNoCustomer(t *testing.T) {
	t.Parallel()
	d := honestDay(newService(true, true))
	sent := d.flood(168*60, newNumber, func(n int) string { return fmt.Sprint("203.0.113.", n%168) })
	d.play()
	raisedAt := d.raisedAt[ruleAt{events.CodeRequests, ParseSource(events.NetworkSource, "203.0.113.0/24")}]
	t.Logf("%d codes sent; found after %s", *sent, raisedAt.Sub(midnight.Add(12*time.Hour)))
	equal(t, "about a tenth, the one finding, and customers who were refused",
		[]any{*sent < 1100, raisedAt.IsZero(), len(d.raisedAt), d.refusedCodes[user.Customer]}, []any{true, false, 1, 0})
}

func TestSimulatedFloodOfCodesFromManyNetworksRefusesNoCustomer(t *testing.T) {
	t.Parallel()
	d := honestDay(newService(true, false))
	sent := d.flood(20_000, newNumber, func(n int) string { return fmt.Sprintf("198.18.%d.1", n%256) })
	d.play()
	t.Logf("%d codes sent", *sent)
	equal(t, "within its share, and customers who were refused", []any{*sent <= 7000, d.refusedCodes[user.Customer]}, []any{true, 0})
}

func TestSimulatedGuessesFromOneIPv6SubscriberAreFoundAndSendNobodyToSMS(t *testing.T) {
	t.Parallel()
	d, judged := honestDay(newService(true, true)), 0
	for n := range 256 * 9 {
		a, from := d.accounts[d.random.IntN(users)], events.Device{IPAddress: fmt.Sprintf("2001:db8:7:%x::1", n/9)}
		d.at(12*time.Hour+time.Duration(n)*100*time.Millisecond, func() {
			before := d.judged
			_ = d.tryPin(a, -1, from, id.KnownDevice{})
			judged += d.judged - before
		})
	}
	d.play()
	raisedAt := d.raisedAt[ruleAt{events.Guessing, ParseSource(events.NetworkSource, "2001:db8:7::/48")}]
	t.Logf("%d guesses judged; %d honest sign-ins sent to SMS", judged, d.turnedAway)
	equal(t, "when it is found, and who is sent to SMS", []any{raisedAt, d.turnedAway},
		[]any{midnight.Add(12*time.Hour + 900*time.Millisecond), 0})
}
