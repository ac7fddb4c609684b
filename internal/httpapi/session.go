package httpapi

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/fault"
)

// refresh answers by the way that the token came.
func (a *API) refresh(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		RefreshToken secret.Text `json:"refreshToken"`
	}
	if err := decode(r, &form); errors.Is(err, fault.Validation) {
		return fault.RefreshInvalid
	} else if err != nil {
		return err
	}
	presented, byCookie := []secret.Text{form.RefreshToken}, form.RefreshToken == ""
	if byCookie {
		presented = refreshCookies(r.Header)
	}

	grant, err := a.Commands.Refresh(r.Context(), presented, a.device(r))
	if err != nil {
		if byCookie && len(presented) > 0 && errors.Is(err, fault.RefreshInvalid) {
			a.clearRefreshCookie(w)
		}
		return err
	}
	body := grantBody{AccessToken: accessTokenOf(grant)}
	if byCookie {
		a.setRefreshCookie(w, grant.Refresh, grant.RefreshLife)
	} else {
		body.RefreshToken = grant.Refresh.Reveal()
		// A native app's cookie jar keeps the sign-in's copy, which would later look like a stolen token.
		if slices.Contains(refreshCookies(r.Header), form.RefreshToken) {
			a.clearRefreshCookie(w)
		}
	}
	return ok(w, body)
}

func (a *API) signOut(w http.ResponseWriter, r *http.Request) error {
	bearer, _, unauthorized := a.Tokens.VerifyUser(r.Context(), bearerToken(r))
	if unauthorized != nil {
		a.clearRefreshCookie(w)
		if err := a.Commands.SignOutByRefreshToken(r.Context(), refreshCookies(r.Header), a.device(r)); err != nil {
			return signOutFailed(err)
		}
		return unauthorized
	}

	var form struct {
		AllDevices optionalBool `json:"allDevices"`
	}
	if err := decode(r, &form); err != nil {
		return err
	}
	a.clearRefreshCookie(w)
	if err := a.Commands.SignOut(r.Context(), bearer, bool(form.AllDevices)); err != nil {
		return signOutFailed(err)
	}
	return noContent(w, nil)
}

// signOutFailed gives the one code that sign-out's contract has for a failure, an outage included.
func signOutFailed(cause error) error { return fmt.Errorf("%w: %w", fault.Internal, cause) }
