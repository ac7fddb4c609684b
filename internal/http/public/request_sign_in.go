package public

import (
	"errors"
	"net/http"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/sms"
)

type ticketBody struct {
	RequestID id.CodeRequest `json:"signInConfirmationRequestId"`
	ExpiresAt time.Time      `json:"expiresAt"`
	ResendAt  time.Time      `json:"resendAt"`
}

func (a *api) requestSignIn(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		PhoneNumber string `json:"phoneNumber"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.Findings{}
	number := f.Phone(form.PhoneNumber, a.Country)
	if err := f.Err(); err != nil {
		return err
	}
	ticket, err := a.Commands.RequestSignIn(r.Context(), number, a.Device(r), web.Language(r))
	if err != nil {
		return explainNumber(err)
	}
	return web.OK(w, ticketBody(ticket))
}

func explainNumber(err error) error {
	switch {
	case errors.Is(err, sms.ErrCountry):
		return web.Findings{"phoneNumber": web.Say("Мы не отправляем СМС в эту страну", "Codes are not sent to this country")}
	case errors.Is(err, commands.ErrTakesNoSMS):
		return web.Findings{"phoneNumber": web.Say(
			"Это городской или сервисный номер, он не принимает СМС. Укажите мобильный",
			"This is a fixed, toll-free or premium line, which takes no SMS. Give a mobile number",
		)}
	}
	return err
}
