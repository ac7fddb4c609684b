package account

import (
	"net/http"
	"net/mail"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/http/web"
)

var notAnEmail = web.Say("Неверный адрес электронной почты", "Not a valid email address")

func (a *api) getProfile(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	profile, err := a.Commands.Profile(r.Context(), bearer)
	if err != nil {
		return err
	}
	return web.OK(w, web.ProfileOf(profile))
}

func (a *api) updateProfile(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		FirstName string `json:"firstName"`
		Email     string `json:"email"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.Findings{}
	firstName, email := f.Line("firstName", form.FirstName, web.MaxName), f.Line("email", form.Email, 254)
	address, err := mail.ParseAddress(email)
	f.Check(email == "" || err == nil && address.Address == email, "email", notAnEmail)
	if err := f.Err(); err != nil {
		return err
	}
	profile, err := a.Commands.UpdateProfile(r.Context(), bearer, firstName, email)
	if err != nil {
		return err
	}
	return web.OK(w, web.ProfileOf(profile))
}
