package acceptance

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"testing"
	"time"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/keys/shortlived"
	. "pin.internal/identity/test/apitest"
)

func (w *world) wantChecks(byHash, byShortcut int) {
	w.t.Helper()
	w.wantMetrics(fmt.Sprint(`identity_secret_checks_total{by="hash"} `, byHash),
		fmt.Sprint(`identity_secret_checks_total{by="shortcut"} `, byShortcut))
}

func TestAKnownDevicesPinIsHashedOnceForSignInsStepUpsAndApprovals(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank, first := w.addPayer("bank"), w.userWithSecrets()
	w.TryPin(first.Phone, pin, first.Known()).Want(200)
	d := w.Refresh(w.TryPin(first.Phone, pin, first.Known()).Device(first.Phone))
	w.wantChecks(1, 1)
	bank.given(w.StepUp(d, byPin))
	w.wantChecks(1, 3)
	w.TryPin(d.Phone, pin).Want(200)
	w.wantChecks(2, 3)

	key := []byte(secret.ShortcutKeyOf(secret.Text(first.Token)).Text)
	introspected := w.Do("POST", "/oauth/introspect", "token="+url.QueryEscape(d.Access),
		FormType, Basic(clients.AdminSystem, w.AdminSecret)).Want(200)
	wantNoTrace(t, "introspection", string(introspected.Body), "shortcut")
	wantNoTrace(t, "the stores, the log and the access token", w.everythingStored()+w.logs.String()+
		hex.EncodeToString(Claims(d.Access).Shortcut), base64.StdEncoding.EncodeToString(key), hex.EncodeToString(key))
}

func TestAnyReplicaOpensAnAccessTokensShortcutKeyAndNoneOnceTheTokenIsOld(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.StepUp(w.userWithSecrets(), byPin)
	w.restart()
	w.advance(14 * time.Minute)
	w.StepUp(d, byPin)
	w.wantMetrics(`identity_secret_checks_total{by="shortcut"} 1`)

	opens := func() bool {
		table := shortlived.Table{DB: w.stores.DB, Now: w.stores.Now}
		return shortlived.NewPassing(table, accesstoken.MaxLifetime).Open(Claims(d.Access).Shortcut) != nil
	}
	Equal(t, "it opens while the token lives", opens(), true)
	w.advance(32 * time.Minute) // after the last token was signed
	w.restart()
	Eventually(t, "an idle service has forgotten the key", func() bool { return w.count(`select count(*) from short_lived`) == 0 })
	Equal(t, "it opens later", opens(), false)
}

func TestTheHostedPagesUseTheShortcutToo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bank, c := w.addPayer("bank"), w.newCustomer().withPin()
	b := bank.toApprove(c.Browser).SignIn(c.Phone).Follow("Use my PIN").Type(pin)
	Equal(t, "approved", b.Follow("Approve", "value", pin).Answer("code") != "", true)
	w.wantChecks(1, 1)
}

func TestAShortcutCountsWrongGuessesAndEndsWithThePin(t *testing.T) {
	t.Parallel()
	const newPin = "508362"
	w := newWorld(t)
	d := w.userWithSecrets()
	w.TryPin(d.Phone, pin, d.Known()).Want(200)
	for range 10 {
		w.TryPin(d.Phone, newPin, d.Known()).Want(400)
	}
	w.wantChecks(1, 10)
	w.TryPin(d.Phone, pin, d.Known()).WantProblem(400, "IDENTITY_USER_LOCKED_OUT")

	w.advance(time.Hour)
	w.Set(w.TryPin(d.Phone, pin, d.Known()).Device(d.Phone), "pin-code", Object("pinCode", newPin)).Want(204)
	w.TryPin(d.Phone, pin, d.Known()).Want(400)
	w.TryPin(d.Phone, newPin, d.Known()).Want(200)
}

func TestASessionWhoseTokensHaveNoShortcutKeyStepsUpByTheSlowHash(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	d = w.StepUp(w.StepUp(d, byPin), byPin)
	var bearer token.Bearer
	NoError(t, errors.Join(bearer.User.UnmarshalText([]byte(d.UserID)), bearer.Session.UnmarshalText([]byte(d.SessionID))))
	d.Refresh = token.Refresh(w.stores.Keys.Current().RefreshTokens, bearer).Reveal()
	w.StepUp(w.Refresh(d), byPin)
	w.wantChecks(2, 1)
}
