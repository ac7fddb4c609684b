package httpapi

import (
	"net/http"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
)

func (a *API) verifyPassword(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		PhoneNumber string      `json:"phoneNumber"`
		Password    secret.Text `json:"password"`
	}
	if err := decode(r, &form); err != nil {
		return err
	}
	f := findings{}
	in := commands.SignIn{
		Phone: f.phone(form.PhoneNumber), Attempt: a.attempt(r, f),
		Method: events.Password, Proof: f.proof("password", normalised(form.Password), maxPassword),
	}
	if err := f.err(); err != nil {
		return err
	}
	grant, ticket, err := a.Commands.VerifyPassword(r.Context(), in)
	switch {
	case err != nil:
		return explainCountry(err)
	case ticket == nil:
		return a.writeSignIn(w, r, grant)
	}
	return ok(w, struct {
		TwoFactorRequired bool `json:"twoFactorRequired"`
		ticketBody
	}{true, ticketBody(*ticket)})
}
