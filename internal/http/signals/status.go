package signals

import (
	"cmp"
	"net/http"
	"strings"
	"unicode"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/words"
)

var isDisabled = words.Key("staff.is_disabled")

type status struct {
	ID     string `json:"stream_id"`
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

func writeStatus(w http.ResponseWriter, s *relay.Stream, err error) error {
	if err != nil {
		return err
	}
	return web.OK(w, status{s.ID.String(), string(s.Status), s.Reason})
}

func (a *API) readStatus(w http.ResponseWriter, r *http.Request, client string) error {
	s, err := a.stream(r.Context(), client, r.URL.Query().Get("stream_id"))
	return writeStatus(w, s, err)
}

func (a *API) setStatus(w http.ResponseWriter, r *http.Request, client string) error {
	var form status
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	s, err := a.change(r.Context(), client, form.ID, func(s *relay.Stream) error {
		f := web.FieldErrors{}
		f.Check(form.Status != "", "status", web.Required)
		s.Status, s.Reason = web.OneOf(f, "status", form.Status, relay.StreamStatuses), f.Line("reason", form.Reason, maxText)
		return f.Err()
	})
	return writeStatus(w, s, err)
}

func (a *API) verify(w http.ResponseWriter, r *http.Request, client string) error {
	var form struct {
		ID    string `json:"stream_id"`
		State string `json:"state"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.MaxLength("state", form.State, maxText)
	f.Check(!strings.ContainsFunc(form.State, unicode.IsControl), "state", web.NotText)
	s, err := a.stream(r.Context(), client, form.ID)
	f.Check(err != nil || s.Status != relay.StreamDisabled, "stream_id", isDisabled)
	if err := cmp.Or(err, f.Err()); err != nil {
		return err
	}
	return web.NoContent(w, a.Relay.Receivers.Verify(r.Context(), s, form.State))
}
