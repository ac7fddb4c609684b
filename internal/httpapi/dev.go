package httpapi

import (
	"net/http"
	"strings"

	"pin.internal/identity/internal/fault"
)

func (a *API) latestSMS(w http.ResponseWriter, r *http.Request) error {
	typed := r.URL.Query().Get("phoneNumber")
	if rest, unescapedPlus := strings.CutPrefix(typed, " "); unescapedPlus {
		typed = "+" + rest
	}
	f := findings{}
	number := f.phone(typed)
	if err := f.err(); err != nil {
		return err
	}
	message, found := a.DevInbox.Latest(number)
	if !found {
		return fault.NotFound
	}
	return ok(w, struct {
		Code string `json:"code"`
	}{message.Code.Reveal()})
}
