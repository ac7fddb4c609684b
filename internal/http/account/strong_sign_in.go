package account

import (
	"net/http"

	"pin.internal/identity/internal/auth/onetime"
	"pin.internal/identity/internal/auth/passkey"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
)

func (a *API) offerTOTP(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	key, uri, err := a.Factors.OfferTOTP(r.Context(), bearer)
	if err != nil {
		return err
	}
	return web.OK(w, struct {
		Secret string `json:"secret"`
		URI    string `json:"uri"`
	}{key.Reveal(), uri.Reveal()})
}

// confirmTOTP and setStrongSignIn refuse unknown fields, since a misspelt one would cost a factor.
func (a *API) confirmTOTP(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Code         secret.Text `json:"code"`
		KeepPasskeys []string    `json:"keepPasskeys"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	if form.Code == "" {
		return web.FieldErrors{"code": web.Required}
	}
	app, keep := user.NewApp{Code: onetime.Guess(web.NormaliseDigits(form.Code))}, web.MapAll(form.KeepPasskeys, passkey.IDOf)
	on, err := a.Factors.ConfirmTOTP(r.Context(), bearer, app, user.Factors{Passkeys: keep}, account.Form{})
	if err != nil {
		return err
	}
	return writeStrongSignIn(w, on)
}

func (a *API) setStrongSignIn(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Enabled      *bool    `json:"enabled"`
		KeepPasskeys []string `json:"keepPasskeys"`
		KeepTOTP     bool     `json:"keepTotp"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	if form.Enabled == nil {
		return web.FieldErrors{"enabled": web.Required}
	}
	keep := user.Factors{Passkeys: web.MapAll(form.KeepPasskeys, passkey.IDOf), TOTP: form.KeepTOTP}
	on, err := a.Factors.SetStrongSignIn(r.Context(), bearer, *form.Enabled, keep, account.Form{})
	if err != nil || !*form.Enabled {
		return web.NoContent(w, err)
	}
	return writeStrongSignIn(w, on)
}

func writeStrongSignIn(w http.ResponseWriter, on account.StrongSignIn) error {
	return web.OK(w, struct {
		RecoveryCodes   []string      `json:"recoveryCodes"`
		RemovedPasskeys []passkeyBody `json:"removedPasskeys"`
		RemovedTOTP     bool          `json:"removedTotp"`
	}{web.MapAll(on.RecoveryCodes, secret.Text.Reveal), web.MapAll(on.RemovedPasskeys, passkeyOf), on.RemovedTOTP})
}
