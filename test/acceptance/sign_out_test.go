package acceptance

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/auth/accesstoken"
	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

// resign signs a token again with the service's key, after a change.
func (w *world) resign(token string, change func(*accesstoken.Claims, *jwt.Token)) string {
	claims, key := Claims(token), w.stores.Keys.Signer()
	unsigned := jwt.NewWithClaims(jwt.SigningMethodES256, &claims)
	unsigned.Header["typ"], unsigned.Header["kid"] = "at+jwt", key.ID
	change(&claims, unsigned)
	signed, err := unsigned.SignedString(key.Private)
	NoError(w.t, err)
	return signed
}

func wantCookieCleared(t *testing.T, answer *Response) {
	t.Helper()
	if cookie := answer.Header.Get("Set-Cookie"); !strings.HasPrefix(cookie, "pin:refresh=; Max-Age=0; Path=/api/v1/auth;") {
		t.Errorf("Set-Cookie is %q", cookie)
	}
}

func signOutLog(d Device, count int, allDevices bool) logLine {
	return logLine{Msg: "sign-out", UserID: d.UserID, RevokedCount: count, AllDevices: allDevices}
}

func TestSignOut_AC1_RevokesTheCurrentSession(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		devices := w.devices(2)
		d, other := devices[0], devices[1]
		wantCookieCleared(t, w.Do("POST", SignOutPath, `{"allDevices": false}`, Bearer(d.Access), Cookie(d.Refresh)).Want(204))

		Equal(t, "events", w.revocations(d.UserID), revokedAs("UserLogout", d.UserID, d))
		Equal(t, "log", w.logged("sign-out"), []logLine{signOutLog(d, 1, false)})
		w.wantMetrics(`identity_sign_out_total{all_devices="false"} 1`)
		w.WantSignedOut(d)
		w.Refresh(other)
		Equal(t, "Kafka hears of sign-ins only",
			len(w.published(relay.SignInsTopic, d.UserID))+len(w.published(relay.UsersTopic, d.UserID)), 2)
	})
}

func TestSignOut_AC2_AllDevicesRevokesEverySession(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		devices, stranger := w.devices(3), w.NewUser()
		d := devices[1]
		w.SignOut(d, `{"allDevices": true}`).Want(204)

		Equal(t, "events", w.revocations(d.UserID), revokedAs("UserRevokedAll", d.UserID, devices...))
		Equal(t, "log", w.logged("sign-out"), []logLine{signOutLog(d, 3, true)})
		w.wantMetrics(`identity_sign_out_total{all_devices="true"} 1`)
		w.WantSignedOut(devices...)
		w.Refresh(stranger)
	})
}

func TestSignOut_AC3_TokenWithoutSidChangesNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.NewUser()
		d.Access = w.resign(d.Access, func(c *accesstoken.Claims, _ *jwt.Token) { c.SessionID = "" })
		w.SignOut(d, "").Want(204)
		Equal(t, "log", w.logged("sign-out"), []logLine{signOutLog(d, 0, false)})
		w.Refresh(d)
	})
}

func TestSignOut_AC4_RepeatIsANoOp(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		d := w.NewUser()
		w.SignOut(d, "").Want(204)
		w.SignOut(d, "null").Want(204)
		Equal(t, "events", w.revocations(d.UserID), revokedAs("UserLogout", d.UserID, d))
		Equal(t, "log", w.logged("sign-out"), []logLine{signOutLog(d, 1, false), signOutLog(d, 0, false)})
	})
}

func TestSignOut_AC5_MissingOrExpiredTokenIs401(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		d := w.NewUser()
		w.Do("POST", SignOutPath, "").WantProblem(401, "UNAUTHORIZED")
		w.advance(15 * time.Minute)
		w.SignOut(d, "").WantProblem(401, "UNAUTHORIZED")
		w.Refresh(d)
	})
}

func TestSignOutWithAnExpiredTokenStillEndsTheCookiesSession(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	w.advance(time.Hour)
	wantCookieCleared(t, w.Do("POST", SignOutPath, "", Bearer(d.Access), Cookie(d.Refresh)).Want(401))
	Equal(t, "events", w.revocations(d.UserID), revokedAs("UserLogout", d.UserID, d))
}
