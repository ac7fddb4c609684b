package httpapi

import (
	"errors"
	"net/http"
	"time"

	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/sms"
)

type ticketBody struct {
	RequestID id.CodeRequest `json:"signInConfirmationRequestId"`
	ExpiresAt time.Time      `json:"expiresAt"`
	ResendAt  time.Time      `json:"resendAt"`
}

func (a *API) requestSignIn(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		PhoneNumber string `json:"phoneNumber"`
	}
	if err := decode(r, &form); err != nil {
		return err
	}
	f := findings{}
	number := f.phone(form.PhoneNumber)
	if err := f.err(); err != nil {
		return err
	}
	ticket, err := a.Commands.RequestSignIn(r.Context(), number, a.device(r))
	if err != nil {
		return explainCountry(err)
	}
	return ok(w, ticketBody(ticket))
}

func explainCountry(err error) error {
	if errors.Is(err, sms.ErrCountry) {
		return findings{"phoneNumber": text{"Мы не отправляем СМС в эту страну", "Codes are not sent to this country"}}
	}
	return err
}
