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
)

// refresh answers by the way that the token came.
func (a *API) refresh(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		RefreshToken secret.Text `json:"refreshToken"`
	}
	if err := web.Decode(r, &form); errors.Is(err, fault.Validation) {
		return fault.RefreshInvalid
	} else if err != nil {
		return err
	}
	presented, byCookie := []secret.Text{form.RefreshToken}, form.RefreshToken == ""
	if byCookie {
		presented = refreshCookies(r.Header)
	}

	grant, err := a.Sessions.Refresh(r.Context(), a.refreshRequest(r, presented))
	if err != nil {
		if byCookie && len(presented) > 0 && errors.Is(err, fault.RefreshInvalid) {
			a.clearRefreshCookie(w, r)
		}
		return err
	}
	body := grantBody{AccessToken: accessTokenOf(grant)}
	if byCookie {
		a.setRefreshCookie(w, grant.Refresh, grant.RefreshLife)
		a.renewDeviceCookie(w, r)
	} else {
		body.RefreshToken = grant.Refresh.Reveal()
		// A native app's cookie jar keeps the sign-in's copy, which would later look like a stolen token.
		if slices.Contains(refreshCookies(r.Header), form.RefreshToken) {
			a.clearRefreshCookie(w, r)
		}
	}
	return web.OK(w, body)
}

func (a *API) refreshRequest(r *http.Request, tokens []secret.Text) signin.RefreshRequest {
	return signin.RefreshRequest{Tokens: tokens, Key: secret.Text(r.Header.Get("Idempotency-Key")), From: a.Device(r)}
}

func (a *API) signOut(w http.ResponseWriter, r *http.Request) error {
	if err := a.Unfit(); err != nil { // the cookie stays, for a retry at another replica
		return signOutFailed(err)
	}
	var form struct {
		AllDevices   web.OptionalBool `json:"allDevices"`
		RefreshToken secret.Text      `json:"refreshToken"`
	}
	malformed, cookies := web.Decode(r, &form), refreshCookies(r.Header)
	bearer, _, unauthorized := a.Tokens.VerifyUser(r.Context(), web.BearerToken(r))
	if unauthorized != nil {
		a.clearRefreshCookie(w, r)
		for _, tokens := range [][]secret.Text{{form.RefreshToken}, cookies} {
			if err := a.Sessions.SignOutByRefreshToken(r.Context(), a.refreshRequest(r, tokens)); err != nil {
				return signOutFailed(err)
			}
		}
		return unauthorized
	}

	if malformed != nil {
		return malformed
	}
	if bool(form.AllDevices) && bearer.App != "" {
		if _, _, err := a.AuthorizeAccount(w, r); err != nil {
			return signOutFailed(err)
		}
	}
	a.clearRefreshCookie(w, r)
	if err := a.Sessions.SignOut(r.Context(), bearer, append(cookies, form.RefreshToken), bool(form.AllDevices)); err != nil {
		return signOutFailed(err)
	}
	return web.NoContent(w, nil)
}

// signOutFailed gives the one code that sign-out's contract has for a failure, an outage included. An app's token may also be refused.
func signOutFailed(cause error) error {
	if errors.Is(cause, fault.Unauthorized) || errors.Is(cause, fault.Forbidden) {
		return cause
	}
	return fmt.Errorf("%w: %w", fault.Internal, cause)
}
