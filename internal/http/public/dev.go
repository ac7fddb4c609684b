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
	f := web.Findings{}
	number := f.Phone(typed, a.Country)
	if err := f.Err(); err != nil {
		return err
	}
	message, found := a.DevInbox.Latest(number)
	if !found {
		return fault.NotFound
	}
	return web.OK(w, struct {
		Code string `json:"code"`
		Text string `json:"text"`
	}{message.Code.Reveal(), message.Text.Reveal()})
}
