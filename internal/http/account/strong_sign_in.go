package account

import (
	"net/http"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/http/web"
)

func (a *api) offerTOTP(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	key, uri, err := a.Commands.OfferTOTP(r.Context(), bearer)
	if err != nil {
		return err
	}
	return web.OK(w, struct {
		Secret string `json:"secret"`
		URI    string `json:"uri"`
	}{key.Reveal(), uri.Reveal()})
}

func (a *api) confirmTOTP(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Code secret.Text `json:"code"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	if form.Code == "" {
		return web.Findings{"code": web.Required}
	}
	codes, err := a.Commands.ConfirmTOTP(r.Context(), bearer, web.NormaliseDigits(form.Code))
	if err != nil {
		return err
	}
	return writeRecoveryCodes(w, codes)
}

func (a *api) setStrongSignIn(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	enabled, err := readSwitch(r)
	if err != nil {
		return err
	}
	codes, err := a.Commands.SetStrongSignIn(r.Context(), bearer, enabled)
	if err != nil || !enabled {
		return web.NoContent(w, err)
	}
	return writeRecoveryCodes(w, codes)
}

func writeRecoveryCodes(w http.ResponseWriter, codes []secret.Text) error {
	return web.OK(w, struct {
		RecoveryCodes []string `json:"recoveryCodes"`
	}{web.MapAll(codes, secret.Text.Reveal)})
}
