package acceptance

import (
	"fmt"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/throttle"
	. "pin.internal/identity/test/apitest"
)

func behindAProxy(w *world) {
	w.config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32"), netip.MustParsePrefix("192.0.2.0/24")}
}

func forwardedFor(hops string) Header { return Header{Name: "X-Forwarded-For", Value: hops} }

func perMinute(count int) throttle.Rate { return throttle.Rate{Count: count, Period: time.Minute} }

func TestOnlyTrustedProxiesCountReadFromTheRight(t *testing.T) {
	t.Parallel()
	addressOf := func(w *world, hops string) string {
		return w.Sessions(w.SignIn(NewPhone(), forwardedFor(hops)).UserID, "")[0].Device.IPAddress
	}
	Equal(t, "with no proxy trusted", addressOf(newWorld(t), "203.0.113.9"), "127.0.0.1")
	w := newWorld(t, behindAProxy)
	for hops, want := range map[string]string{
		"198.51.100.1, 203.0.113.9, 192.0.2.7": "203.0.113.9",
		"[2001:db8::1]:443":                    "2001:db8::1",
		"203.0.113.9, nonsense, 192.0.2.7":     "192.0.2.7",
		"":                                     "127.0.0.1",
	} {
		Equal(t, hops, addressOf(w, hops), want)
	}
}

func TestEveryAnonymousRouteIsLimitedPerAddressAndIPv6By64(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy, func(w *world) { w.config.Limits.Address = perMinute(2) })
	for path, method := range map[string]string{
		RequestSignInPath: "POST", ConfirmSignInPath: "POST", verifyPasswordPath: "POST", RefreshPath: "POST", "/oauth/token": "POST",
		"/.well-known/jwks.json": "GET", "/.well-known/oauth-authorization-server": "GET", "/.well-known/ledger-key.pem": "GET",
		"/openapi.yaml": "GET",
	} {
		var limited []bool
		for _, from := range []string{"2001:db8:0:1::1", "2001:db8:0:1::2", "2001:db8:0:1:ffff::3", "2001:db8:0:2::1"} {
			answer := w.Do(method, path, "", forwardedFor(from))
			limited = append(limited, answer.Status == 429 && answer.Header.Get("Retry-After") == "30")
		}
		Equal(t, path, limited, []bool{false, false, true, false})
	}
	w.advance(30 * time.Second)
	w.AskForCode(NewPhone(), forwardedFor("2001:db8:0:1::1")).Want(200)
}

func TestCodesAreLimitedByAddressCountryAndTheWholeService(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy, func(w *world) {
		w.config.Countries = []phone.Country{"RU"}
		w.config.Limits.AddressSMS, w.config.Limits.SMS = perMinute(2), throttle.Rate{Count: 5, Period: time.Hour}
		w.clock.Store(new(w.now().Truncate(time.Hour)))
	})
	w.AskForCode("+77011234567", forwardedFor("198.51.100.1")).WantInvalid("phoneNumber") // Kazakhstan shares +7
	w.AskForCode(NewPhone()).Want(200)
	w.AskForCode(NewPhone()).Want(200)
	wantRateLimited(t, w.AskForCode(NewPhone()), "30")

	var hosts atomic.Int64
	answers := w.raceOnTwoReplicas(12, func(r *replica) *Response {
		return r.AskForCode(NewPhone(), forwardedFor(fmt.Sprint("203.0.113.", hosts.Add(1))))
	})
	Equal(t, "answers", Tally(answers), map[string]int{"200": 2, "RATE_LIMITED": 10})
	w.advance(time.Minute)
	wantRateLimited(t, w.AskForCode(NewPhone()), "3540")
	w.advance(time.Hour)
	w.AskForCode(NewPhone()).Want(200)
}

func TestRefreshIsLimitedPerFamilyWithoutHidingAReuse(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Limits.Refresh = perMinute(2) })
	devices := w.devices(2)
	current := w.Refresh(w.Refresh(devices[0]))
	wantRateLimited(t, w.TryRefresh(current), "30")
	w.Refresh(devices[1])

	w.advance(10 * time.Second)
	w.WantSignedOut(devices[0], current)
}

func TestUnderInviteOnlyAStrangerSeesWhatAnInvitedPersonSees(t *testing.T) {
	t.Parallel()
	w := newWorld(t, throttled, func(w *world) { w.config.Policy.InviteOnly = true })
	invited, stranger := NewPhone(), NewPhone()
	w.invite(invited).Want(200)
	type times struct{ ExpiresAt, ResendAt time.Time }
	ticket := w.AskForCode(invited).Want(200)
	Equal(t, "ticket", As[times](w.AskForCode(stranger).Want(200)), As[times](ticket))
	wantRateLimited(t, w.AskForCode(invited), "60")
	wantRateLimited(t, w.AskForCode(stranger), "60")

	w.Do("GET", "/dev/sms?phoneNumber="+stranger, "").Want(404)
	Equal(t, "the stranger's account", w.search(stranger), nil)
	w.Confirm(w.CodeOf(invited, ticket).Form()).Want(200)
}
