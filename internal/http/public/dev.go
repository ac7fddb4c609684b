package public

import (
	"net/http"
	"strings"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
)

func (a *API) latestSMS(w http.ResponseWriter, r *http.Request) error {
	typed := r.URL.Query().Get("phoneNumber")
	if rest, unescapedPlus := strings.CutPrefix(typed, " "); unescapedPlus {
		typed = "+" + rest
	}
	f := web.FieldErrors{}
	number := f.Phone(typed, a.Country)
	if err := f.Err(); err != nil {
		return err
	}
	latest, found := a.DevInbox.Latest(number)
	if !found {
		return fault.NotFound
	}
	return web.OK(w, struct {
		Code string `json:"code"`
		Text string `json:"text"`
	}{latest.Answer.Code.Reveal(), latest.Text.Reveal()})
}

func (a *API) latestMail(w http.ResponseWriter, r *http.Request) error {
	to := strings.ReplaceAll(r.URL.Query().Get("to"), " ", "+") // an unescaped plus
	if to == "" {
		return web.FieldErrors{"to": web.Required}
	}
	mail, found := a.DevMail.Latest(to)
	if !found {
		return fault.NotFound
	}
	return web.OK(w, struct {
		Subject string `json:"subject"`
		Text    string `json:"text"`
	}{mail.Subject, mail.Text.Reveal()})
}
