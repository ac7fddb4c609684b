package apitest

import (
	"net/http"

	"golang.org/x/oauth2"
)

// Verifier is that of every test's code.
const Verifier = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"

// RelyingParty is a registered app. A public one has no Secret.
type RelyingParty struct{ ID, Secret string }

// RedirectURI is on a domain of its own.
func (a RelyingParty) RedirectURI() string { return "https://" + a.ID + ".test/callback" }

// Authorize is the path that starts a sign-in, with more parameters or others.
func (a RelyingParty) Authorize(more ...string) string {
	return "/oauth/authorize?" + Form(append([]string{
		"client_id", a.ID, "redirect_uri", a.RedirectURI(), "response_type", "code", "scope", "openid", "state", "a state",
		"code_challenge", oauth2.S256ChallengeFromVerifier(Verifier), "code_challenge_method", "S256",
	}, more...)...).Encode()
}

// AsApp posts a form with the app's credentials.
func (c *Client) AsApp(a RelyingParty, path string, fields ...string) *Response {
	c.T.Helper()
	return c.Do(http.MethodPost, path, Form(append([]string{"client_id", a.ID, "client_secret", a.Secret}, fields...)...).Encode(),
		FormType)
}

// TryRedeem exchanges a code.
func (c *Client) TryRedeem(a RelyingParty, code string, more ...string) *Response {
	c.T.Helper()
	return c.AsApp(a, "/oauth/token", append([]string{
		"grant_type", "authorization_code", "code", code, "redirect_uri", a.RedirectURI(), "code_verifier", Verifier,
	}, more...)...)
}

// TryAppRefresh refreshes at the token endpoint.
func (c *Client) TryAppRefresh(a RelyingParty, d Device, more ...string) *Response {
	c.T.Helper()
	return c.AsApp(a, "/oauth/token", append([]string{"grant_type", "refresh_token", "refresh_token", d.Refresh}, more...)...)
}

// OAuthAnswer is the token endpoint's.
type OAuthAnswer struct {
	Access       string `json:"access_token"`
	Refresh      string `json:"refresh_token"`
	IDToken      string `json:"id_token"`
	Scope, Error string
	Type         string `json:"token_type"`
}

// AppSession is an app's tokens.
type AppSession struct {
	Device
	IDToken string
}

// AppSession returns what a successful answer of the token endpoint gives.
func (r *Response) AppSession() AppSession {
	r.t.Helper()
	got := As[OAuthAnswer](r.Want(http.StatusOK))
	claims := Claims(got.Access)
	return AppSession{
		Device{UserID: claims.Subject, SessionID: claims.SessionID, FamilyID: claims.FamilyID, Access: got.Access, Refresh: got.Refresh},
		got.IDToken,
	}
}

// Answer is a parameter of the address that the browser was sent back to.
func (b *Browser) Answer(name string) string { return b.At.Query().Get(name) }

// Redeem exchanges the code that the browser was sent back with.
func (b *Browser) Redeem(a RelyingParty) AppSession {
	b.T.Helper()
	if b.Answer("code") == "" {
		b.T.Fatalf("%s gave no code: %s", b.At, b.Text())
	}
	return b.TryRedeem(a, b.Answer("code")).AppSession()
}
