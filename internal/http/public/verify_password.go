package public

import (
	"net/http"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
)

func (a *API) verifyPassword(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		visitorForm
		PhoneNumber string      `json:"phoneNumber"`
		Password    secret.Text `json:"password"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	in := a.signIn(r, f, form.visitorForm, web.ProofForm{Password: form.Password}.Proof(f, events.Password))
	in.Attempt.Phone = f.Phone(form.PhoneNumber, a.Country)
	if err := f.Err(); err != nil {
		return err
	}
	grant, ticket, err := a.Attempts.VerifyPassword(r.Context(), in, a.Language(r))
	if ticket == nil {
		return a.writeSignIn(w, r, grant, err)
	}
	return web.OK(w, struct {
		TwoFactorRequired bool `json:"twoFactorRequired"`
		web.Ticket
	}{true, web.TicketOf(*ticket)})
}
