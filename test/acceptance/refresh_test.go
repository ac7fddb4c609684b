package acceptance

import (
	"testing"
	"time"

	. "pin.internal/identity/test/apitest"
)

func TestRefreshAnswersByTheWayTheTokenCame(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	byCookie := w.Do("POST", RefreshPath, "", Cookie(d.Refresh)).Want(200)
	Equal(t, "token in the body", As[Tokens](byCookie).RefreshToken, "")

	byBody := w.TryRefresh(byCookie.Device(d.Phone))
	Equal(t, "cookie", byBody.RefreshCookie(), "")
	next := byBody.Device(d.Phone)
	Equal(t, "same family, new session", []bool{next.FamilyID == d.FamilyID, next.SessionID == d.SessionID}, []bool{true, false})
	wantCookieCleared(t, w.TryRefresh(next, Cookie(next.Refresh)).Want(200))
}

func TestALostAnswerCanBeRetriedOnlyWithinTheGracePeriod(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.NewUser()
	current := w.Refresh(old)
	w.advance(9 * time.Second)
	retried := w.Refresh(old)
	Equal(t, "successor", []string{retried.SessionID, retried.Refresh}, []string{current.SessionID, current.Refresh})

	w.advance(time.Second)
	w.WantSignedOut(old, current)
	Equal(t, "events", w.revocations(old.UserID), revokedAs("TokenReuse", "", current))
}

func TestAStaleCookieBesideAGoodOneRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stale, ended := w.NewUser(), w.Refresh(w.Refresh(w.NewUser()))
	w.SignOut(ended, "").Want(204)
	good := w.Refresh(stale)
	w.advance(time.Minute)

	next := w.Do("POST", RefreshPath, "", Cookie("garbage", ended.Refresh, stale.Refresh, good.Refresh)).Device(good.Phone)
	Equal(t, "family", next.FamilyID, good.FamilyID)
	Equal(t, "revocations", w.revocations(good.UserID), nil)
}

func TestEveryRefusalOfARefreshIs401(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	forged := []byte(d.Refresh)
	forged[50] ^= 1
	for _, body := range []string{
		"", "{", `{"refreshToken": 1}`, Object("refreshToken", d.Access), Object("refreshToken", string(forged)),
		Object("refreshToken", d.Refresh+"\n"),
	} {
		w.Do("POST", RefreshPath, body).WantProblem(401, "IDENTITY_REFRESH_INVALID")
	}
	wantCookieCleared(t, w.Do("POST", RefreshPath, "", Cookie("garbage")).Want(401))
	w.Refresh(d)
}

func TestSessionsEndWhenIdleAndAtTheirLongestLife(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	idle, busy, end := w.NewUser(), w.NewUser(), w.now().Add(90*day)
	w.advance(30*day - time.Minute)
	busy = w.Refresh(busy)
	w.advance(time.Minute)
	w.WantSignedOut(idle)

	for range 3 {
		w.advance(20*day - time.Minute)
		busy = w.Refresh(busy)
	}
	Equal(t, "the last token ends with the session", Claims(busy.Access).ExpiresAt.UTC(), end)
	w.advance(3 * time.Minute)
	w.WantSignedOut(busy)
	Equal(t, "expiry has no event", w.revocations(busy.UserID), nil)
}
