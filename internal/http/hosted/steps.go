package hosted

import (
	"encoding/hex"
	"strings"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/words"
)

// maxSteps keeps a browser's cookies within what proxies take.
const maxSteps = 4

// step is how far a browser has come with one number: in signing in, stepping up or moving to it.
// Each number has a cookie of its own, and a tab's flow names the one that the tab is about.
type step struct {
	Phone phone.Number `json:",omitzero"`
	// Code is that of the last SMS.
	Code commands.CodeTicket `json:",omitzero"`
	// Seed lets the service know a sign-in that this browser sends again.
	Seed string `json:",omitzero"`
	// FirstFactor is set while a strong sign-in waits for one of the Second ones.
	FirstFactor string          `json:",omitzero"`
	Second      []events.Method `json:",omitempty"`
}

// stepName does not give the number away.
func (v *visit) stepName(number phone.Number) string {
	return hex.EncodeToString(v.Keys.Current().Codes.Sum([]byte(stepCookie), []byte(number.Canonical()))[:6])
}

func (v *visit) step() step { return recall[step](v, stepCookie+v.Flow.Step) }

func (v *visit) stepWith(number phone.Number) step {
	reached := recall[step](v, stepCookie+v.stepName(number))
	reached.Phone = number
	return reached
}

// reach makes a step this tab's.
func (v *visit) reach(next step) {
	v.Flow.Step = v.stepName(next.Phone)
	v.keepStep(next)
}

func (v *visit) keepStep(next step) {
	name := stepCookie + v.stepName(next.Phone)
	if v.cookie(name) == "" {
		v.forgetSteps(maxSteps - 1)
	}
	keep(v, name, next, stepLife)
}

// forgetSteps spares so many of the newest, which a browser sends last.
func (v *visit) forgetSteps(spared int) {
	var names []string
	for _, c := range v.r.Cookies() {
		if name, isStep := strings.CutPrefix(c.Name, v.cookieName(stepCookie)); isStep {
			names = append(names, stepCookie+name)
		}
	}
	for _, name := range names[:max(0, len(names)-spared)] {
		v.clearCookie(name)
	}
}

// withCode gives a step a new code, unless its last is still on the way. It then says that none was sent.
func (v *visit) withCode(reached step, request func() (commands.CodeTicket, error)) (_ step, err error) {
	if now := v.Now(); reached.awaitsCode(now) {
		v.tell(words.Key("proof.no_new_code"), afterWait(reached.Code.ResendAt.Sub(now)))
		return reached, nil
	}
	if reached.Code, err = request(); err == nil {
		err = reached.Code.Bar
	}
	return reached, err
}

func (s step) awaitsCode(now time.Time) bool {
	return now.Before(s.Code.ResendAt) && now.Before(s.Code.ExpiresAt)
}

func (s step) hasCode() bool { return !s.Code.RequestID.IsZero() }

func (s step) resendIn(now time.Time) int { return web.WholeSeconds(max(0, s.Code.ResendAt.Sub(now))) }
