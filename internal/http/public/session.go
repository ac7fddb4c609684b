package public

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// refresh answers by the way that the token came.
func (a *API) refresh(c *web.Call, _ web.NoInput) (wire.Tokens, error) {
	in, err := refreshRoute.Input(c)
	if errors.Is(err, fault.Validation) {
		err = fault.RefreshInvalid
	}
	if err != nil {
		return wire.Tokens{}, err
	}
	presented, byCookie := []secret.Text{in.RefreshToken}, in.RefreshToken == ""
	if byCookie {
		presented = refreshCookies(c.R.Header)
	}

	grant, err := a.Sessions.Refresh(c.Ctx, refreshRequest(c, presented))
	if err != nil {
		// Without its key the cookie stays: a page of another origin may have the key, and a sign-out needs none.
		if byCookie && len(presented) > 0 && errors.Is(err, fault.RefreshInvalid) && !errors.Is(err, user.ErrWithoutKey) {
			a.clearRefreshCookie(c.W, c.R)
		}
		return wire.Tokens{}, err
	}
	body := tokensOf(grant)
	if byCookie {
		a.setRefreshCookie(c.W, grant.Refresh, grant.RefreshLife)
		a.renewDeviceCookie(c.W, c.R)
	} else {
		body.RefreshToken = grant.Refresh.Reveal()
		// A native app's cookie jar keeps the sign-in's copy, which would later look like a stolen token.
		if slices.Contains(refreshCookies(c.R.Header), in.RefreshToken) {
			a.clearRefreshCookie(c.W, c.R)
		}
	}
	return body, nil
}

func refreshRequest(c *web.Call, tokens []secret.Text) signin.RefreshRequest {
	return signin.RefreshRequest{
		Tokens: tokens, IdempotencyKey: secret.Text(c.R.Header.Get("Idempotency-Key")), Key: c.Key, From: c.Device(c.R),
	}
}

func (a *API) signOut(c *web.Call, _ web.NoInput) (done web.Done, _ error) {
	if err := a.Unfit(); err != nil { // the cookie stays, for a retry at another replica
		return done, signOutFailed(err)
	}
	in, malformed := signOutRoute.Input(c)
	cookies := refreshCookies(c.R.Header)
	bearer, _, unauthorized := a.Tokens.VerifyUser(c.Ctx, web.AccessToken(c.R))
	if unauthorized != nil {
		a.clearRefreshCookie(c.W, c.R)
		for _, tokens := range [][]secret.Text{{in.RefreshToken}, cookies} {
			if err := a.Sessions.SignOutByRefreshToken(c.Ctx, refreshRequest(c, tokens)); err != nil {
				return done, signOutFailed(err)
			}
		}
		return done, unauthorized
	}

	if malformed != nil {
		return done, malformed
	}
	if in.AllDevices && (bearer.App != "" || bearer.Key != "") { // without its key, a token ends only its own device
		if _, _, err := a.AuthorizeAccount(c.R); err != nil {
			return done, signOutFailed(err)
		}
	}
	a.clearRefreshCookie(c.W, c.R)
	if err := a.Sessions.SignOut(c.Ctx, bearer, append(cookies, in.RefreshToken), in.AllDevices); err != nil {
		return done, signOutFailed(err)
	}
	return done, nil
}

// signOutFailed gives the one code that sign-out's contract has for a failure, an outage included. The token may also be refused.
func signOutFailed(cause error) error {
	if status := web.Status(cause); status == http.StatusUnauthorized || status == http.StatusForbidden {
		return cause
	}
	return fmt.Errorf("%w: %w", fault.Internal, cause)
}
