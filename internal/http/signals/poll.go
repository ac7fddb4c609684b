package signals

import (
	"cmp"
	"net/http"
	"time"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
	"pin.internal/identity/internal/words"
)

const (
	signalsPerPoll = 100
	// longPoll is below the usual time-outs of proxies.
	longPoll = 10 * time.Second
)

var isPushed = words.Key("staff.is_pushed")

func (a *API) poll(w http.ResponseWriter, r *http.Request, client string) error {
	var form struct {
		Most         *uint                          `json:"maxEvents"`
		AtOnce       bool                           `json:"returnImmediately"`
		Acknowledged []string                       `json:"ack"`
		Refused      map[string]relay.SignalRefusal `json:"setErrs"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	s, err := a.stream(r.Context(), client, mux.Vars(r)["streamId"])
	if err != nil {
		return err
	} else if s.PushURL != "" {
		return web.FieldErrors{"stream_id": isPushed}
	}
	wait := longPoll
	if form.AtOnce {
		wait = 0
	}
	ctx, waiting, cancel := web.WaitUpTo(w, r, wait)
	defer cancel()
	poll := relay.Poll{
		Most: int(min(*cmp.Or(form.Most, new(uint(signalsPerPoll))), signalsPerPoll)), Wait: waiting,
		Acknowledged: web.MapAll(form.Acknowledged, signalID), Refused: map[id.Event]relay.SignalRefusal{},
	}
	for signal, refusal := range form.Refused {
		poll.Refused[signalID(signal)] = refusal
	}
	var answer struct {
		Signals map[id.Event]string `json:"sets"`
		More    bool                `json:"moreAvailable"`
	}
	if answer.Signals, answer.More, err = a.Relay.Poll(ctx, s, poll); err != nil {
		return err
	}
	return web.OK(w, answer)
}

// signalID is zero for a jti that was never ours, which is passed over like one that was acknowledged before.
func signalID(jti string) (signal id.Event) {
	_ = signal.UnmarshalText([]byte(jti))
	return signal
}
