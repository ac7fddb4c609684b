package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/events"
	. "pin.internal/identity/test/apitest"
)

func TestARefreshIsRetriedUnderItsKeyLongAfterTheGracePeriod(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d, key := w.NewUser(), Key("any text will do")
	lost := w.Refresh(d, key)
	w.advance(3 * day)
	w.restart()
	retried := w.Refresh(d, key)
	Equal(t, "the successor", retried.Refresh, lost.Refresh)
	w.forwardAuth(retried.Access).Want(200)
	Equal(t, "the key is stored", strings.Contains(fmt.Sprint(eventsOf[*events.SessionRotated](w, "user-"+d.UserID)[0]), key.Value),
		false)

	w.TryRefresh(d, Key("another")).Want(401)
	Equal(t, "revocations", w.revocations(d.UserID), revokedAs("TokenReuse", "", lost))
}

func TestSignOutWithAnExpiredAccessTokenEndsTheSessionInTheBody(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	devices := w.devices(2)
	w.advance(time.Hour)
	w.SignOut(devices[0], Object("refreshToken", devices[0].Refresh)).WantProblem(401, "UNAUTHORIZED")
	Equal(t, "revocations", w.revocations(devices[0].UserID), revokedAs("UserLogout", devices[0].UserID, devices[0]))
	w.Refresh(devices[1])
}

func TestAnAppThatDeclinesTheCookieNeverGetsOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	none, code := Header{Name: "X-Refresh-Cookie", Value: "none"}, w.RequestCode(NewPhone())
	signIn := w.Confirm(code.Form(), none)
	d := signIn.Device(code.Phone)

	// A page's script cannot use the header to read the cookie's token.
	byCookie := w.Do("POST", RefreshPath, "", none, Cookie(d.Refresh)).Want(200)
	Equal(t, "the token in the body", As[Tokens](byCookie).RefreshToken, "")

	for _, answer := range []*Response{
		signIn, w.TryRefresh(d, none).Want(200), w.Do("POST", SignOutPath, "", none, Bearer(d.Access)).Want(204),
		w.Do("POST", SignOutPath, "", none).Want(401), w.TryRefresh(d, none).Want(401),
	} {
		Equal(t, answer.String(), answer.Header.Values("Set-Cookie"), nil)
	}
}
