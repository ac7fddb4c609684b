package account

import (
	"net/http"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

func (a *API) requestMove(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		PhoneNumber string `json:"phoneNumber"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	number := f.Phone(form.PhoneNumber, a.Country)
	if err := f.Err(); err != nil {
		return err
	}
	ticket, err := a.Moves.Request(r.Context(), bearer, number, a.Language(r), "")
	if err != nil {
		return err
	}
	return web.OK(w, web.TicketOf(ticket))
}

func (a *API) confirmMove(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form web.ProofForm
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	proof := form.Proof(f, events.SMS)
	if err := f.Err(); err != nil {
		return err
	}
	profile, err := a.Moves.Confirm(r.Context(), bearer, proof)
	if err != nil {
		return err
	}
	return web.OK(w, wire.ProfileOf(profile))
}
