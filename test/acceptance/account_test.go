package acceptance

import (
	"strings"
	"testing"
	"time"

	"pin.internal/identity/internal/relay"
	. "pin.internal/identity/test/apitest"
)

func (w *world) patch(d Device, body string) *Response {
	return w.Do("PATCH", MePath, body, Bearer(d.Access))
}

func TestNextActionWalksThroughTheProfile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	for _, step := range []struct {
		next string
		fill func() *Response
	}{
		{"FillName", func() *Response { return w.patch(d, Object("firstName", "Анна")) }},
		{"FillPinCode", func() *Response { return w.Set(d, "pin-code", Object("pinCode", pin)) }},
		{"FillEmail", func() *Response { return w.patch(d, Object("email", "anna@example.com", "firstName", "")) }},
		{"FillPassword", func() *Response { return w.Set(d, "password", Object("password", password)) }},
	} {
		Equal(t, "nextAction", w.Me(d).NextAction, step.next)
		step.fill()
	}
	w.restart()
	Equal(t, "profile", w.Me(d), Profile{
		ID: d.UserID, PhoneNumber: d.Phone, FirstName: "Анна", Email: "anna@example.com", Status: "Active",
		PhoneNumberConfirmedAt: w.now(), LastSignInAt: w.now(), HasPinCode: true, HasPassword: true,
	})
}

func TestEveryChangeOfNameIsPublishedWithTheReferrer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	code := w.RequestCode(NewPhone())
	d := w.Confirm(code.Form("referrerUrl", "friend")).Device(code.Phone)
	for _, name := range []string{"Анна", "Анна", "Мария"} {
		w.patch(d, Object("firstName", name)).Want(200)
	}
	Equal(t, "users topic", w.kafkaEvents(relay.UsersTopic, d.UserID), []kafkaEvent{
		{UserID: d.UserID, Status: "Active", FirstName: "Анна", ReferrerURL: "friend"},
		{UserID: d.UserID, Status: "Active", FirstName: "Мария", ReferrerURL: "friend"},
	})
}

func TestSecretsNeedALiveAndRecentSignIn(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		changes := map[string]string{"pin-code": Object("pinCode", pin), "password": Object("password", password),
			"two-factor": `{"enabled":true}`}
		old := w.NewUser()
		w.advance(16 * time.Minute)
		old, ended := w.Refresh(old), w.NewUser()
		w.SignOut(ended, "").Want(204)
		for what, body := range changes {
			w.Set(old, what, body).WantProblem(403, "IDENTITY_REAUTHENTICATION_REQUIRED")
			w.Set(ended, what, body).WantProblem(401, "UNAUTHORIZED")
		}
		w.patch(ended, Object("firstName", "X")).WantProblem(401, "UNAUTHORIZED")
	})
}

func TestReplacingASecretSignsOutTheOtherDevices(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	devices := w.devices(2)
	d := devices[0]
	w.Set(d, "pin-code", Object("pinCode", pin)).Want(204)
	Equal(t, "a first PIN revokes", w.revocations(d.UserID), nil)

	current := w.Refresh(d)
	w.Set(d, "pin-code", Object("pinCode", "830571")).Want(204)
	Equal(t, "events", w.revocations(d.UserID), revokedAs("CredentialsChanged", d.UserID, devices[1]))
	w.Refresh(current)
	w.TryPin(d.Phone, pin).Want(400)
	w.TryPin(d.Phone, "830571").Want(200)
}

func TestPasswordsAreNormalisedAndNeverTrimmed(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		d, rest := w.NewUser(), strings.Repeat("я", 126)
		w.Set(d, "password", Object("password", " и\u0306"+rest)).Want(204)
		w.TryPassword(d.Phone, " й"+rest).Want(200)
		w.TryPassword(d.Phone, "й"+rest).Want(400)
	})
}

const verifyPasswordPath = "/api/investors/auth/verify-sign-in-password"

func TestVerifyPasswordSignsInOrStartsTheSecondFactor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	verify := func(phone, password string) *Response {
		return w.Do("POST", verifyPasswordPath, Object("phoneNumber", phone, "password", password))
	}
	verify(d.Phone, "").WantInvalid("password")
	verify(NewPhone(), password).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	Equal(t, "sub", verify(d.Phone, password).Device(d.Phone).UserID, d.UserID)

	w.Set(d, "two-factor", `{"enabled": true}`).Want(204)
	ticket := verify(d.Phone, password)
	Equal(t, "second factor", []bool{As[struct{ TwoFactorRequired bool }](ticket).TwoFactorRequired, ticket.RefreshCookie() == ""},
		[]bool{true, true})
	w.Confirm(w.CodeOf(d.Phone, ticket).Form()).Want(200)

	for range 10 {
		verify(d.Phone, "a wrong one").WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	}
	verify(d.Phone, password).WantProblem(400, "IDENTITY_USER_LOCKED_OUT")
}

func TestPeopleListAndEndTheirOwnDevices(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	type item struct {
		ID      string
		Current bool
	}
	devices, stranger := w.devices(2), w.NewUser()
	d, lost := devices[0], w.Refresh(devices[1])
	list := func(as Device) *Response { return w.Do("GET", MePath+"/sessions", "", Bearer(as.Access)) }
	end := func(as, target Device) *Response {
		return w.Do("DELETE", MePath+"/sessions/"+target.SessionID, "", Bearer(as.Access))
	}
	Equal(t, "devices", As[Page[item]](list(d).Want(200)).Items, []item{{d.SessionID, true}, {lost.SessionID, false}})

	end(d, stranger).WantProblem(404, "IDENTITY_SESSION_NOT_FOUND")
	end(d, devices[1]).Want(204) // by the id that it had before its refresh
	end(d, lost).Want(204)
	Equal(t, "events", w.revocations(d.UserID), revokedAs("UserLogout", d.UserID, lost))
	list(lost).Want(401)
	end(lost, d).Want(401)
	w.Refresh(stranger)
}

func TestEveryAccountRouteRefusesARevokedToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	w.SignOut(d, "").Want(204)
	contract, err := Contract()
	NoError(t, err)
	var accepted []string
	for path, item := range contract.Paths.Map() {
		for method := range item.Operations() {
			// The body is malformed, so only a check that comes before the handler answers 401.
			if strings.HasPrefix(path, MePath) && w.Do(method, path, "[", Bearer(d.Access)).Status != 401 {
				accepted = append(accepted, method+" "+path)
			}
		}
	}
	Equal(t, "routes that accept it", accepted, nil)
}
