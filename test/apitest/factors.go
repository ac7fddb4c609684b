package apitest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/pquerna/otp/totp"
)

// Paths of the strong factors.
const (
	PasskeyPath      = "/api/investors/auth/passkey"
	SecondFactorPath = "/api/investors/auth/confirm-second-factor"
	StepUpPath       = "/api/v1/auth/step-up"
)

// Post calls a POST under /me.
func (c *Client) Post(d Device, what, body string) *Response {
	c.T.Helper()
	return c.Do(http.MethodPost, MePath+"/"+what, body, Bearer(d.Access))
}

// AddPasskey makes the authenticator's passkey one of a device's account.
func (c *Client) AddPasskey(d Device, p Passkey) *Passkey {
	c.T.Helper()
	c.Post(d, "passkeys", p.Create(c.Post(d, "passkeys/options", "").Want(http.StatusOK).Body)).Want(http.StatusCreated)
	return &p
}

// Assertion is a passkey's answer to a new challenge.
func (c *Client) Assertion(p *Passkey) string {
	c.T.Helper()
	return p.Sign(c.Do(http.MethodPost, PasskeyPath+"/options", "").Want(http.StatusOK).Body)
}

// TryPasskey signs in with a passkey.
func (c *Client) TryPasskey(p *Passkey, headers ...Header) *Response {
	c.T.Helper()
	return c.Do(http.MethodPost, PasskeyPath, c.Assertion(p), headers...)
}

// App is an authenticator app, and the recovery codes that came with it.
type App struct {
	Secret        string
	RecoveryCodes []string
}

// Code is what the app shows at a time.
func (a App) Code(at time.Time) string { return must(totp.GenerateCode(a.Secret, at)) }

// AddApp turns strong sign-in on. It confirms with the code before the current one, which so stays unused.
func (c *Client) AddApp(d Device, now time.Time, keep ...*Passkey) App {
	c.T.Helper()
	app := As[App](c.Post(d, "totp", "").Want(http.StatusOK))
	confirmed := c.Post(d, "totp/confirm", fmt.Sprintf(`{"code": %q, "keepPasskeys": %s}`, app.Code(now.Add(-30*time.Second)),
		IDs(keep...)))
	app.RecoveryCodes = As[App](confirmed.Want(http.StatusOK)).RecoveryCodes
	return app
}

// IDs returns the passkeys' ids as JSON.
func IDs(passkeys ...*Passkey) string {
	ids := []string{}
	for _, p := range passkeys {
		ids = append(ids, p.ID())
	}
	return string(must(json.Marshal(ids)))
}

// SecondFactorToken returns what a right first factor earned.
func (r *Response) SecondFactorToken() string {
	r.t.Helper()
	return r.WantProblem(http.StatusBadRequest, "IDENTITY_SECOND_FACTOR_REQUIRED").SecondFactorToken
}

// TrySecondFactor finishes a strong sign-in.
func (c *Client) TrySecondFactor(token, field, code string, headers ...Header) *Response {
	c.T.Helper()
	return c.Do(http.MethodPost, SecondFactorPath, Object("secondFactorToken", token, field, code), headers...)
}

// TryStepUp offers a proof.
func (c *Client) TryStepUp(d Device, proof string) *Response {
	c.T.Helper()
	return c.Do(http.MethodPost, StepUpPath, proof, Bearer(d.Access))
}

// StepUp returns the device with its new access token.
func (c *Client) StepUp(d Device, proof string) Device {
	c.T.Helper()
	d.Access = c.TryStepUp(d, proof).Device(d.Phone).Access
	return d
}

// RequestMove asks for a code to a new number, and reads it.
func (c *Client) RequestMove(d Device, to string) Code {
	c.T.Helper()
	return c.CodeOf(to, c.Post(d, "phone/request", Object("phoneNumber", to)))
}

// Proof is the body that offers the code where no number is asked for.
func (c Code) Proof() string {
	return Object("signInConfirmationRequestId", c.RequestID, "confirmationCode", c.Digits)
}
