package public

import (
	"net/http"

	"pin.internal/identity/internal/http/web"
)

func (a *API) requestSignIn(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		visitorForm
		PhoneNumber string `json:"phoneNumber"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f, visitor := web.FieldErrors{}, a.visitor(r, form.visitorForm)
	visitor.Attempt.Phone = f.Phone(form.PhoneNumber, a.Country)
	if err := f.Err(); err != nil {
		return err
	}
	ticket, err := a.CodeRequests.RequestSignIn(r.Context(), visitor, a.Language(r))
	if err != nil {
		return err
	}
	return web.OK(w, web.TicketOf(ticket))
}
