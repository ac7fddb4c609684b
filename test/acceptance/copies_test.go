package acceptance

import (
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/platform/throttle"
	. "pin.internal/identity/test/apitest"
)

func TestAProofIsRecentOnlyInTheNetworkThatGaveIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy)
	d, there := w.From("192.0.2.1").SignIn(NewPhone()), w.From("203.0.113.9")
	w.From("192.0.2.77").Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	there.Set(d, "two-factor", `{"enabled": true}`).WantProblem(403, "IDENTITY_REAUTHENTICATION_REQUIRED")
	there.Set(there.StepUp(d, Object("pinCode", pin)), "two-factor", `{"enabled": true}`).Want(204)
}

func TestABrowserThatChangesNetworksStillGetsThrough(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy)
	app, v4, v6 := w.addApp("shop", clients.Powers{}), w.From("192.0.2.1"), w.From("2001:db8::1")
	b, number := v4.NewBrowser().Open(app.Authorize()), NewPhone()
	question := b.Type(b.AskForSMS(number)).Says("What is your name?").At.String()
	b.Client = v6
	b.Copy().Submit("/account/pin", "value", pin, "again", pin).Says("Confirm that it is you").Follow("Cancel").Redeem(app)
	b.Open(question).Redeem(app)

	b.Open("/account/pin").Says("Confirm that it is you").Follow("Get a code by SMS").Type(b.LastSMS(number)).Type(pin)
	w.advance(time.Hour)
	for _, b.Client = range []*Client{v4, v6} {
		b.Open("/account/data").Follow("Use my PIN").Type(pin)
	}
	for _, b.Client = range []*Client{v4, v6} {
		b.Open("/account/data").Says("one JSON file")
	}
}

func TestAnEarlierCopyOfTheCookieCannotRepeatHerStepUp(t *testing.T) {
	t.Parallel()
	w, number := newWorld(t), NewPhone()
	hers := w.NewBrowser().Open("/account").SignIn(number)
	w.advance(time.Hour)
	his := hers.Open("/confirm").Copy()
	hers.Open("/account/data").Follow("Get a code by SMS")
	code := w.LastSMS(number)
	hers.Copy().Type(code).Says("one JSON file") // that answer is lost
	for name, value := range hers.Cookies {
		if strings.HasPrefix(name, "pin_step_") {
			his.Cookies[name] = value
		}
	}
	his.Open(hers.At.String()).Type(code).Says("That code is not right")
	hers.Type(code).Says("one JSON file")
}

func TestACopyThatUsesUpTheAllowanceHoldsUpNeitherTheOwnerNorItsDiscovery(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Limits.Refresh = throttle.Rate{Count: 3, Period: day} })
	hers := w.NewBrowser().Open("/account").SignIn(NewPhone())
	his := hers.Copy()
	w.advance(time.Hour)
	for range 5 {
		his.Copy().Open("/account")
	}
	hers.Copy().Open("/account").Last.Want(200)
	w.advance(day)
	hers.Open("/account")
	for range 5 {
		his.Copy().Open("/account")
	}
	w.advance(w.config.Tokens.AccessTTL)
	hers.Open("/account").Last.Want(200)
	Equal(t, "where the copy ends", his.Open("/account").At.Path, "/sign-in")
}

func TestACopiedRefreshTokenCannotShadowTheOwnerFromAnotherNetwork(t *testing.T) {
	t.Parallel()
	w := newWorld(t, behindAProxy)
	here, there := w.From("192.0.2.1"), w.From("203.0.113.9")
	copied := here.SignIn(NewPhone())
	hers, his := here.Refresh(copied), there.Refresh(copied)
	w.advance(time.Hour)
	hers = here.Refresh(hers)
	there.TryRefresh(his).Want(401)
	w.WantSignedOut(hers)
}
