package acceptance

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

func TestAStrangerWhoKnowsTheNumberCannotKeepItsOwnerOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t, throttled)
	d := w.userWithSecrets()
	for range 3 {
		w.advance(time.Hour)
		for range 4 {
			w.AskForCode(d.Phone)
			w.advance(time.Minute)
		}
		w.failPin(d.Phone, 10)
	}
	w.TryPin(d.Phone, pin).WantProblem(400, "IDENTITY_USER_LOCKED_OUT")
	w.TryPin(d.Phone, pin, d.Known()).Want(200)
	code := w.CodeOf(d.Phone, w.Do("POST", RequestSignInPath, Object("phoneNumber", d.Phone, "deviceToken", d.Token)))
	again := w.Confirm(code.Form("deviceToken", d.Token)).Device(d.Phone)
	Equal(t, "the token", again.Token, d.Token)
	Equal(t, "one phone is one device", len(w.Sessions(d.UserID, "status=Active")), 1)
	w.WantSignedOut(d)

	w.advance(15 * time.Minute)
	w.AskForCode(d.Phone).Want(429)
	w.act(d.UserID, "unlock")
	w.AskForCode(d.Phone).Want(200)
	w.TryPin(d.Phone, pin).Want(200)
}

func TestOnlyTheTokenMakesADeviceKnownAndOnlyToItsOwnAccount(t *testing.T) {
	t.Parallel()
	w := newWorld(t, func(w *world) { w.config.Policy.PinOnKnownDevices = true })
	sameID := Header{Name: "X-Device-Id", Value: "pixel"}
	d, other := w.SignIn(NewPhone(), sameID), w.NewUser()
	w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	w.TryPin(d.Phone, pin, sameID, other.Known()).WantProblem(400, "IDENTITY_TWO_FACTOR_REQUIRED")
	w.SignIn(d.Phone, sameID, other.Known())
	back := w.TryPin(d.Phone, pin, d.Known()).Device(d.Phone)

	var isNew []bool
	for _, message := range w.published(relay.SignInsTopic, d.UserID) {
		var signIn struct{ NewDevice bool }
		NoError(t, json.Unmarshal(message.Value, &signIn))
		isNew = append(isNew, signIn.NewDevice)
	}
	Equal(t, "newDevice", isNew, []bool{true, true, false})
	wantNoTrace(t, "the stores and the log", w.everythingStored()+w.logs.String(), d.Token)

	w.Refresh(back)
	w.advance(time.Minute)
	w.WantSignedOut(back)
	w.TryPin(d.Phone, pin, d.Known()).WantProblem(400, "IDENTITY_TWO_FACTOR_REQUIRED")
}

func TestOneBrowserIsKnownToSeveralAccountsAndNoScriptReadsItsToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.NewUser()
	answer := w.Confirm(w.RequestCode(NewPhone()).Form(), first.Known())
	cookie, err := http.ParseSetCookie(answer.Header.Values("Set-Cookie")[1])
	NoError(t, err)
	Equal(t, "hidden", []bool{cookie.HttpOnly, As[Tokens](answer).DeviceToken == ""}, []bool{true, true})
	Equal(t, "tokens", strings.Split(cookie.Value, ".")[1:], []string{first.Token})
	w.SignIn(first.Phone, answer.Device("").Known())
	w.WantSignedOut(first)

	native := w.Confirm(w.RequestCode(NewPhone()).Form(), Header{Name: "X-Client-Platform", Value: "ios"})
	Equal(t, "in the body", []bool{As[Tokens](native).DeviceToken != "", native.DeviceCookie() == ""}, []bool{true, true})
}
