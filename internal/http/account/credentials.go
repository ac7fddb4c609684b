package account

import (
	"net/http"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
)

func (a *API) setPinCode(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		PinCode secret.Text `json:"pinCode"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	pin := f.NewPinCode(form.PinCode)
	if err := f.Err(); err != nil {
		return err
	}
	_, err := a.Factors.SetCredential(r.Context(), bearer, events.PinCode, pin, account.Form{})
	return web.NoContent(w, err)
}

func (a *API) setPassword(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Password secret.Text `json:"password"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	password := f.NewPassword(form.Password)
	if err := f.Err(); err != nil {
		return err
	}
	_, err := a.Factors.SetCredential(r.Context(), bearer, events.Password, password, account.Form{})
	return web.NoContent(w, err)
}

func (a *API) setTwoFactor(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Enabled *bool `json:"enabled"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	if form.Enabled == nil {
		return web.FieldErrors{"enabled": web.Required}
	}
	return web.NoContent(w, a.Owners.Change(r.Context(), bearer, account.With((*user.User).SetTwoFactor, *form.Enabled)))
}
