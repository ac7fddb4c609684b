package public

import (
	"net/http"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
)

func (a *api) verifyPassword(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		PhoneNumber string      `json:"phoneNumber"`
		Password    secret.Text `json:"password"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.Findings{}
	in := commands.SignIn{
		Phone: f.Phone(form.PhoneNumber, a.Country), Attempt: a.attempt(r, f),
		Method: events.Password, Proof: readProof(f, "password", web.NormalisePassword(form.Password), web.MaxPassword),
	}
	if err := f.Err(); err != nil {
		return err
	}
	grant, ticket, err := a.Commands.VerifyPassword(r.Context(), in, web.Language(r))
	switch {
	case err != nil:
		return explainNumber(err)
	case ticket == nil:
		return a.writeSignIn(w, r, grant)
	}
	return web.OK(w, struct {
		TwoFactorRequired bool `json:"twoFactorRequired"`
		ticketBody
	}{true, ticketBody(*ticket)})
}
