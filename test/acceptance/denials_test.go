package acceptance

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/wire"
	. "pin.internal/identity/test/apitest"
)

const denied = "IDENTITY_SOURCE_DENIED"

func denialOf(field, value string) string {
	return fmt.Sprintf(`{%q: %q, "seconds": 600, "reason": "A wave"}`, field, value)
}

// deny returns once a replica refuses a request with the header.
func (w *world) deny(field, value string, on *replica, from Header) wire.Denial {
	denial := As[wire.Denial](w.Admin("POST", "/denials", denialOf(field, value)).Want(200))
	Eventually(w.t, "the replica has the denial", func() bool { return on.AskForCode(NewPhone(), from).Outcome() == denied })
	return denial
}

func TestADeniedNetworkCanOnlySignOutOnEveryReplica(t *testing.T) {
	t.Parallel()
	w, his := newWorld(t, behindAProxy), forwardedFor("203.0.113.9")
	d, other := w.userWithSecrets(), w.addReplica()
	code, key, leaving := w.RequestCode(d.Phone), w.AddPasskey(d, authenticator), w.NewUser()
	denial := w.deny("ipAddress", "203.0.112.0/23", other, his)
	for _, r := range []*replica{other, w.addReplica()} {
		for _, answer := range []*Response{
			r.AskForCode(d.Phone, his), r.Confirm(code.Form(), his), r.TryPin(d.Phone, pin, his, d.Known()), r.TryRefresh(d, his),
			r.Do("POST", verifyPasswordPath, Object("phoneNumber", d.Phone, "password", password), his),
			r.Do("POST", "/api/investors/auth/passkey", w.Assertion(key), his),
			r.Do("POST", "/api/investors/auth/confirm-second-factor", Object("secondFactorToken", "x", "totpCode", "123456"), his),
			r.Do("POST", "/api/v1/auth/step-up", Object("pinCode", pin), his, Bearer(d.Access)),
			r.Do("POST", MePath+"/phone/request", Object("phoneNumber", NewPhone()), his, Bearer(d.Access)),
		} {
			answer.WantProblem(403, denied)
		}
	}
	other.Do("POST", SignOutPath, "", his, Bearer(leaving.Access)).Want(204)
	w.WantSignedOut(leaving)
	d = other.Refresh(d)

	w.Admin("DELETE", "/denials/"+denial.ID.String(), Object("reason", "A carrier")).Want(200)
	Eventually(t, "the denial is gone", func() bool { return other.TryRefresh(d, his).Status == 200 })
	var audit []string
	for _, a := range List[wire.AdminAction](w.Client, "/ledger/admin-actions?kind=change") {
		audit = append(audit, fmt.Sprint(a.Operation, " ", a.Sought, " ", *a.Comment))
	}
	Equal(t, "the audit", audit, []string{"add-denial 203.0.112.0/23 A wave", "remove-denial 203.0.112.0/23 A carrier"})
	Equal(t, "verify", w.verify("").Flaws, nil)
}

func TestADeniedDeviceCannotHideItsIdNorAReuseAndItsDenialEnds(t *testing.T) {
	t.Parallel()
	w, his := newWorld(t), deviceID("his")
	d, stolen := w.SignIn(NewPhone(), his), w.NewUser()
	current := w.Refresh(stolen)
	w.deny("deviceId", "his", w.replica, his)
	w.TryRefresh(d).WantProblem(403, denied)
	w.TryRefresh(d, deviceID("another")).WantProblem(403, denied)
	w.advance(time.Minute)
	w.TryRefresh(stolen, his).Want(401)
	w.WantSignedOut(current)
	w.advance(9 * time.Minute)
	w.Refresh(d, his)
	Equal(t, "in force", List[wire.Denial](w.Client, "/denials?"), nil)
}

func TestAPreviewCountsAccountsAndTheSessionsThatAreThereNow(t *testing.T) {
	t.Parallel()
	w, there, away := newWorld(t, behindAProxy), forwardedFor("203.0.113.9"), forwardedFor("198.51.100.1")
	w.SignIn(NewPhone(), there, deviceID("his"))
	w.Refresh(w.SignIn(NewPhone(), there, deviceID("his")), away)
	w.Refresh(w.SignIn(NewPhone(), away), forwardedFor("203.0.113.200"))
	w.SignOut(w.SignIn(NewPhone(), there), "").Want(204)
	w.SignIn(NewPhone(), forwardedFor("2001:db8:0:ff01::1"))
	for source, want := range map[string][2]int{
		Object("ipAddress", "203.0.113.9"): {3, 1}, Object("ipAddress", "203.0.113.128/25"): {1, 1},
		Object("ipAddress", "203.0.0.0/8"):   {4, 2},
		Object("ipAddress", "2001:db8::/48"): {1, 1}, Object("ipAddress", "2001:db8::/56"): {}, Object("deviceId", "his"): {2, 2},
	} {
		reach := As[wire.Reach](w.Admin("POST", "/denials/preview", source).Want(200))
		Equal(t, source, [2]int{reach.Accounts, reach.ActiveSessions}, want)
	}
}

func TestADenialIsIdempotentAndTakesAnAdmin(t *testing.T) {
	t.Parallel()
	w, key, form := newWorld(t), Key(uuid.NewString()), denialOf("deviceId", "his")
	w.Admin("POST", "/denials", form, Bearer(w.tokenWith(clients.LedgerRead))).Want(403)
	w.Admin("POST", "/denials", denialOf("ipAddress", "0.0.0.0/0")).WantInvalid("ipAddress")
	w.Admin("DELETE", "/denials/"+uuid.NewString(), "").Want(404)
	first := w.Admin("POST", "/denials", form, key).Want(200)
	w.advance(time.Minute)
	Equal(t, "the replay", w.Admin("POST", "/denials", form, key).Want(200).Body, first.Body)
	w.Admin("POST", "/denials", denialOf("deviceId", "hers"), key).Want(422)
	Equal(t, "entries", len(List[wire.Denial](w.Client, "/denials?")), 1)
}
