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

	grant, err := a.Sessions.Refresh(c.Ctx, a.refreshRequest(c.R, presented))
	if err != nil {
		if byCookie && len(presented) > 0 && errors.Is(err, fault.RefreshInvalid) {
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

func (a *API) refreshRequest(r *http.Request, tokens []secret.Text) signin.RefreshRequest {
	return signin.RefreshRequest{Tokens: tokens, Key: secret.Text(r.Header.Get("Idempotency-Key")), From: a.Device(r)}
}

func (a *API) signOut(c *web.Call, _ web.NoInput) (done web.Done, _ error) {
	if err := a.Unfit(); err != nil { // the cookie stays, for a retry at another replica
		return done, signOutFailed(err)
	}
	in, malformed := signOutRoute.Input(c)
	cookies := refreshCookies(c.R.Header)
	bearer, _, unauthorized := a.Tokens.VerifyUser(c.Ctx, web.BearerToken(c.R))
	if unauthorized != nil {
		a.clearRefreshCookie(c.W, c.R)
		for _, tokens := range [][]secret.Text{{in.RefreshToken}, cookies} {
			if err := a.Sessions.SignOutByRefreshToken(c.Ctx, a.refreshRequest(c.R, tokens)); err != nil {
				return done, signOutFailed(err)
			}
		}
		return done, unauthorized
	}

	if malformed != nil {
		return done, malformed
	}
	if in.AllDevices && bearer.App != "" {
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

// signOutFailed gives the one code that sign-out's contract has for a failure, an outage included. An app's token may also be refused.
func signOutFailed(cause error) error {
	if errors.Is(cause, fault.Unauthorized) || errors.Is(cause, fault.Forbidden) {
		return cause
	}
	return fmt.Errorf("%w: %w", fault.Internal, cause)
}
