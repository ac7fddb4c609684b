package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"pin.internal/identity/gateway"
	"pin.internal/identity/internal/auth/clients"
	. "pin.internal/identity/test/apitest"
)

func TestAfterASIMSwapAnSMSOpensNoWayIn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	app := w.AddApp(d, w.now())
	bySMS := w.Confirm(w.RequestCode(d.Phone).Form()).SecondFactorToken()
	w.TryPassword(d.Phone, password).SecondFactorToken()
	w.Do("POST", verifyPasswordPath, Object("phoneNumber", d.Phone, "password", password)).SecondFactorToken()
	w.Do("GET", MePath, "", Bearer(bySMS)).Want(401)
	w.TrySecondFactor(bySMS, "recoveryCode", "aaaa-bbbb-cccc-dddd").WantProblem(400, "IDENTITY_CONFIRMATION_INVALID")
	w.TrySecondFactor("x"+bySMS, "totpCode", app.Code(w.now())).WantProblem(400, "IDENTITY_CONFIRMATION_EXPIRED")
	w.Set(d, "strong-sign-in", `{"enabled": false}`).WantProblem(403, "IDENTITY_REAUTHENTICATION_REQUIRED")

	hers := w.TrySecondFactor(bySMS, "totpCode", app.Code(w.now())).Device(d.Phone)
	Equal(t, "amr", Claims(w.Refresh(hers).Access).Methods, []string{"mfa", "otp", "sms"})
	typed := strings.ToUpper(strings.ReplaceAll(app.RecoveryCodes[9], "-", " "))
	w.TrySecondFactor(w.TryPin(d.Phone, pin).SecondFactorToken(), "recoveryCode", typed).Want(200)
	wantNoTrace(t, "the stores and the log", w.everythingStored()+w.logs.String(), app.Secret, app.RecoveryCodes[0], bySMS)

	w.act(d.UserID, "security/reset")
	Equal(t, "after a reset", w.Me(w.SignIn(d.Phone)).StrongSignInEnabled, false)
	Equal(t, "notices", w.notices(d.UserID), slices.Concat([]string{"PinCodeSet", "PasswordSet", "TotpSet", "StrongSignInEnabled"},
		slices.Repeat([]string{"FirstFactorPassed"}, 4), []string{"SecurityReset"}))
}

func TestParallelSecondFactorsGetOneSignInAndTenVerdicts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	app := w.AddApp(d, w.now())
	race := func(n int, field, code string) map[string]int {
		tokens := make(chan string, n)
		for range n {
			tokens <- w.Confirm(w.RequestCode(d.Phone).Form()).SecondFactorToken()
		}
		return Tally(w.raceOnTwoReplicas(n, func(r *replica) *Response { return r.TrySecondFactor(<-tokens, field, code) }))
	}
	once := map[string]int{"200": 1, "IDENTITY_CONFIRMATION_INVALID": 3}
	Equal(t, "one app code", race(4, "totpCode", app.Code(w.now())), once)
	Equal(t, "one recovery code", race(4, "recoveryCode", app.RecoveryCodes[0]), once)
	w.act(d.UserID, "unlock")
	Equal(t, "guesses", race(24, "totpCode", "12345"),
		map[string]int{"IDENTITY_CONFIRMATION_INVALID": 10, "IDENTITY_USER_LOCKED_OUT": 14})
}

func TestAPasskeyAloneCanTurnStrongSignInOnAndOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.NewUser()
	w.Set(d, "strong-sign-in", `{"enabled": true}`).WantProblem(409, "IDENTITY_STRONG_FACTOR_NEEDED")
	key, his := w.AddPasskey(d, authenticator), w.AddPasskey(d, authenticator)
	w.Set(d, "strong-sign-in", `{"enabled": true}`).WantProblem(403, "IDENTITY_REAUTHENTICATION_REQUIRED")
	w.Set(d, "strong-sign-in", `{"enabled": true, "keepPasskey": []}`).WantInvalid("keepPasskey")
	w.Set(d, "strong-sign-in", `{"enabled": true, "keepPasskeys": ["nonsense"]}`).WantInvalid("keepPasskeys")
	on := As[struct {
		RecoveryCodes   []string
		RemovedPasskeys []struct{ ID string }
	}](w.Set(d, "strong-sign-in", `{"enabled": true, "keepPasskeys": `+IDs(key)+`}`).Want(200))
	Equal(t, "recovery codes", len(on.RecoveryCodes), 10)
	Equal(t, "removed", on.RemovedPasskeys, []struct{ ID string }{{his.ID()}})
	w.Confirm(w.RequestCode(d.Phone).Form()).SecondFactorToken()
	w.Set(w.TryPasskey(key).Device(d.Phone), "strong-sign-in", `{"enabled": false}`).Want(204)
	w.SignIn(d.Phone)
}

func TestAWithdrawalNeedsAFreshStrongProof(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.userWithSecrets()
	key := w.AddPasskey(d, authenticator)
	challenge := func(d Device) string { // on a new gateway, since one that saw the clock jump distrusts its list
		withdrawal := w.startGateway(w.replica).Require(gateway.Requirement{Level: gateway.AAL2, MaxAge: time.Minute},
			http.NotFoundHandler())
		request, answer := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+d.Access)
		withdrawal.ServeHTTP(answer, request)
		return fmt.Sprint(answer.Code, " ", answer.Header().Get("WWW-Authenticate"))
	}
	const stepUp = `401 Bearer error="insufficient_user_authentication", ` +
		`error_description="A stronger or more recent sign-in is required", acr_values="aal2", max_age="60"`

	w.advance(10 * time.Minute)
	for _, weak := range []string{Object("pinCode", pin), Object("password", password), w.RequestCode(d.Phone).Proof()} {
		claims := Claims(w.StepUp(d, weak).Access)
		Equal(t, "auth_time", claims.AuthTime, w.now().Unix())
		Equal(t, "device and level", []string{claims.SessionID, claims.Level}, []string{d.SessionID, "aal1"})
	}
	w.TryStepUp(d, Object("pinCode", "000001")).WantProblem(400, "IDENTITY_SIGN_IN_FAILED")
	w.TryStepUp(d, Object("pinCode", pin, "password", password)).WantInvalid("body")
	strong := w.StepUp(d, w.Assertion(key))
	Equal(t, "challenges", []string{challenge(w.SignIn(d.Phone)), challenge(d), challenge(strong)}, []string{stepUp, stepUp, "404 "})

	type assurance struct {
		ACR string
		AMR []string
	}
	Equal(t, "introspection", As[assurance](w.Do("POST", "/oauth/introspect", "token="+url.QueryEscape(strong.Access),
		FormType, Basic(clients.AdminSystem, w.AdminSecret))), assurance{"aal2", Claims(strong.Access).Methods})
	w.advance(61 * time.Second)
	Equal(t, "a refresh renews nothing", challenge(w.Refresh(d)), stepUp)
	w.Revoke(d.UserID, "").Want(200)
	w.TryStepUp(strong, w.Assertion(key)).Want(401)
	w.wantMetrics(`identity_step_up_total{method="Passkey",result="success"} 1`)
}
