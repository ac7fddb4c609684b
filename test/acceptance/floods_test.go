package acceptance

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
)

func TestAFloodOfCodesFromOneNetworkIsFoundAndStopsNobodyElsewhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t, watched, budgetOf(300))
	neighbour := w.SignIn(NewPhone(), forwardedFor("198.18.0.1"))
	answers := AtOnce(60, func(i int) *Response { return w.AskForCode(NewPhone(), forwardedFor(fmt.Sprint("203.0.113.", i))) })
	Equal(t, "the flood, and its accounts", []any{Tally(answers), w.count(`select count(*) from vault`)},
		[]any{map[string]int{"200": 30, "RATE_LIMITED": 30}, 31})
	w.wantFindings("the flood", "Open CodeRequests 203.0.113.0/24 30")
	w.AskForCode(NewPhone(), forwardedFor("198.18.0.1")).Want(200)
	w.AskForCode(neighbour.Phone, forwardedFor("203.0.113.200")).Want(429)
	w.AskForCode(neighbour.Phone, forwardedFor("203.0.113.200"), neighbour.Known()).Want(200)
	w.wantMetrics(`identity_sms_total{result="network_limit"} 31`)
}

func TestAFloodFromManyNetworksLeavesCodesForCustomersAndKnownDevices(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy, budgetOf(20))
	d := w.NewUser()
	flood := func(number func() string, headers ...Header) int {
		return Tally(AtOnce(20, func(i int) *Response {
			return w.AskForCode(number(), append([]Header{forwardedFor(fmt.Sprintf("198.18.%d.1", i))}, headers...)...)
		}))["200"]
	}
	hers := func() string { return d.Phone }
	Equal(t, "codes for new numbers", flood(NewPhone), 13)
	w.Do("POST", MePath+"/phone/request", Object("phoneNumber", NewPhone()), Bearer(d.Access)).Want(429)
	Equal(t, "codes for a customer and a known device", []int{flood(hers), flood(hers, d.Known())}, []int{4, 2})
}

func TestGuessesThatAreSpreadOverAnIPv6SubscribersNetworksAreFound(t *testing.T) {
	t.Parallel()
	w := newWorld(t, watched)
	for i, d := range w.crowd(10) {
		w.Confirm(w.RequestCode(d.Phone).Wrong().Form(), forwardedFor(fmt.Sprintf("2001:db8:7:%x::1", i))).Want(400)
	}
	finding := w.wantFindings("one in each /64", "Open Guessing 2001:db8:7::/48 10")[0]
	accounts := List[wire.Match](w.Client, "/findings/"+finding.ID.String()+"/accounts?")
	Equal(t, "its accounts, and the guesses at one", []int{len(accounts), accounts[0].Failures}, []int{10, 1})
	found := As[wire.Page[wire.Match]](w.Admin("POST", "/ledger/search", Object("ipAddress", finding.Source.IPAddress)).Want(200))
	Equal(t, "a search for the source", found.Items, accounts)
	for _, d := range w.crowd(10) {
		w.Confirm(w.RequestCode(d.Phone).Wrong().Form(), forwardedFor("2001:db8:9::1")).Want(400)
	}
	w.wantFindings("one /64 has one finding", "Open Guessing 2001:db8:7::/48 10", "Open Guessing 2001:db8:9::1 10")
	Equal(t, "verify", w.verify("").Flaws, nil)
}

func TestManyWhoAreAtHomeInOneIPv6NetworkRaiseNoFinding(t *testing.T) {
	t.Parallel()
	w := newWorld(t, watched)
	crowd, home := w.crowd(120), func(i int) Header { return forwardedFor(fmt.Sprintf("2001:db8:7:%x::1", i*500)) }
	for i, d := range crowd {
		w.Refresh(d, home(i))
	}
	w.advance(2 * day)
	for i, d := range crowd[:11] {
		w.advance(time.Hour)
		w.SignIn(d.Phone, home(i))
	}
	w.wantFindings("eleven new phones")
}

func TestGuessesAtNumbersWithoutAnAccountAreFound(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		mistyped := NewPhone()
		for i := range 10 {
			w.TryPin(mistyped, pin, forwardedFor(fmt.Sprintf("2001:db8:7:%x::1", i))).Want(400)
		}
		for i := range 205 { // these fill the tally of refusals
			w.Confirm(Object("phoneNumber", mistyped, "requestId", uuid.NewString(), "confirmationCode", "123456"),
				forwardedFor(fmt.Sprintf("2001:db8:9::%x", i))).Want(400)
		}
		for range 10 {
			w.TryPin(NewPhone(), pin, forwardedFor("203.0.113.9")).Want(400)
		}
		finding := w.wantFindings("ten numbers", "Open Guessing 203.0.113.0/24 0")[0]
		Equal(t, "it says so", finding.UnknownNumbers, true)
		w.Confirm(w.RequestCode(w.crowd(1)[0].Phone).Wrong().Form(), forwardedFor("203.0.113.9")).Want(400)
		w.wantFindings("and an account", "Open Guessing 203.0.113.0/24 1")
		w.Admin("POST", "/findings/"+finding.ID.String()+"/close", Object("note", "Denied")).Want(200)
		Equal(t, "verify", w.verify("").Flaws, nil)
	}, watched)
}

func TestRequestsThatANumbersOwnLimitRefusesCostTheNetworkNothing(t *testing.T) {
	t.Parallel()
	w, number := newWorld(t, behindAProxy, budgetOf(100), func(w *world) { w.config.Policy.Throttle = true }), NewPhone()
	for range 15 {
		w.AskForCode(number, forwardedFor("203.0.113.1"))
	}
	w.AskForCode(number, forwardedFor("203.0.113.1")).Want(429)
	w.AskForCode(NewPhone(), forwardedFor("203.0.113.2")).Want(200)
}
