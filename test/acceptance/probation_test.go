package acceptance

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

func (w *world) endProbation(d Device) *Response {
	return w.Admin("POST", "/users/"+d.UserID+"/probation/end", Object("sessionId", d.SessionID))
}

type onProbation struct {
	Probation *terms
}

type terms struct {
	Until  time.Time
	Proofs []string
}

func TestANewDeviceIsToldOfItsProbationAndEndsItWithTheOtherProof(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	w.patch(d, Object("email", "anna@example.org")).Want(200)
	w.Set(d, "two-factor", `{"enabled": true}`).Want(204)
	laptop, want := w.SignIn(d.Phone), onProbation{&terms{w.now().Add(probation), []string{"PinCode", "Password"}}}

	refusal := w.Do("DELETE", MePath, "", Bearer(laptop.Access), Header{Name: "Accept-Language", Value: "en"})
	detail := refusal.WantProblem(403, "IDENTITY_ON_PROBATION").Detail
	advice := "a device that you already use, or wait until " + want.Probation.Until.Format(time.DateOnly)
	Equal(t, detail, strings.Contains(detail, advice), true)
	Equal(t, "in the refusal", As[onProbation](refusal), want)
	Equal(t, "in the profile", As[onProbation](w.Do("GET", MePath, "", Bearer(laptop.Access))), want)
	type list struct{ Items []onProbation }
	Equal(t, "in the admin's", As[list](w.Admin("GET", "/users/"+d.UserID+"/sessions", "")).Items, []onProbation{want, {}})
	want.Probation.Until = time.Time{} // she uses her phone
	Equal(t, "in her list", As[list](w.Do("GET", MePath+"/sessions", "", Bearer(d.Access))).Items, []onProbation{{}, want})
	introspected := w.Do("POST", "/oauth/introspect", "token="+url.QueryEscape(laptop.Access), FormType,
		Bearer(w.tokenWith(clients.SessionsRead)))
	Equal(t, "introspection", As[struct{ Probation bool }](introspected).Probation, true)
	masked := w.Me(laptop).Email
	Equal(t, "the email", masked, "a***@e***.org")

	w.TryStepUp(laptop, Object("pinCode", pin, "amount", "100")).WantInvalid("amount")
	laptop = w.StepUp(laptop, Object("pinCode", pin))
	Equal(t, "amr", Claims(laptop.Access).Methods, []string{"pin", "sms"})
	Equal(t, "on probation", Claims(w.Refresh(laptop).Access).Probation, false)
	Equal(t, "the email, once the mask is sent back", As[Profile](w.patch(laptop, Object("email", masked))).Email, "anna@example.org")
	Equal(t, "notices", w.notices(d.UserID)[4:], []string{"ProbationEnded"})
}

func TestAnAdminEndsAProbationOrDismissesItsDevice(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	devices := w.devices(3)
	hers, his := devices[1], devices[2]
	w.Set(hers, "pin-code", Object("pinCode", pin)).Want(204)
	w.patch(his, Object("firstName", "Eve", "email", "eve@example.net")).Want(200)

	w.Admin("POST", "/users/"+hers.UserID+"/probation/end", "").WantInvalid("sessionId")
	w.endProbation(Device{UserID: hers.UserID, SessionID: uuid.NewString()}).WantProblem(404, "IDENTITY_SESSION_NOT_FOUND")
	rotated := w.Refresh(hers)
	w.endProbation(hers).Want(200)
	w.endProbation(hers).Want(200)
	Equal(t, "on probation", []bool{isOnProbation(w.Refresh(rotated).Access), isOnProbation(his.Access)}, []bool{false, true})

	w.Revoke(hers.UserID, "").Want(200)
	got := w.Me(w.TryPin(hers.Phone, pin).Device(hers.Phone))
	Equal(t, "name and email", got.FirstName+got.Email, "")
	Equal(t, "notices", w.notices(hers.UserID), []string{"PinCodeSet", "EmailChanged", "ProbationEnded", "DeviceDismissed"})
}
