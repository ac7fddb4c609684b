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
	onEachStore(t, func(t *testing.T, w *world) {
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
	})
}

func TestEveryChangeOfNameIsPublishedWithTheReferrer(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
		code := w.RequestCode(NewPhone())
		d := w.Confirm(code.Form("referrerUrl", "friend")).Device(code.Phone)
		for _, name := range []string{"Анна", "Анна", "Мария"} {
			w.patch(d, Object("firstName", name)).Want(200)
		}
		Equal(t, "users topic", w.kafkaEvents(relay.UsersTopic, d.UserID), []kafkaEvent{
			{UserID: d.UserID, Status: "Active", FirstName: "Анна", ReferrerURL: "friend"},
			{UserID: d.UserID, Status: "Active", FirstName: "Мария", ReferrerURL: "friend"},
		})
	})
}

func TestSecretsNeedALiveAndRecentSignIn(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		changes := map[string]string{"pin-code": Object("pinCode", pin), "password": Object("password", password), "two-factor": `{"enabled":true}`}
		old := w.NewUser()
		w.advance(16 * time.Minute)
		old, ended := w.Refresh(old), w.NewUser()
		w.SignOut(ended, "").Want(204)
		for what, body := range changes {
			w.Set(old, what, body).WantProblem(403, "IDENTITY_REAUTHENTICATION_REQUIRED")
			w.Set(ended, what, body).WantProblem(401, "UNAUTHORIZED")
		}
		w.patch(ended, Object("firstName", "X")).WantProblem(401, "UNAUTHORIZED")
		w.Me(ended)
	})
}

func TestReplacingASecretSignsOutTheOtherDevices(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *world) {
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
	})
}

func TestPasswordsAreNormalisedAndNeverTrimmed(t *testing.T) {
	onEachStore(t, func(_ *testing.T, w *world) {
		d, rest := w.NewUser(), strings.Repeat("я", 126)
		w.Set(d, "password", Object("password", " и\u0306"+rest)).Want(204)
		w.TryPassword(d.Phone, " й"+rest).Want(200)
		w.TryPassword(d.Phone, "й"+rest).Want(400)
	})
}
