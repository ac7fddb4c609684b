package web

import (
	"slices"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

func explainProbation(p *user.Probation, in words.Language) string {
	has := func(methods ...events.Method) bool {
		return slices.ContainsFunc(p.Proofs, func(m events.Method) bool { return slices.Contains(methods, m) })
	}
	var ways []string
	way := func(open bool, text words.Text) {
		if open {
			ways = append(ways, in.Say(text))
		}
	}
	sms, secret := has(events.SMS), has(events.PinCode, events.Password)
	way(has(events.Passkey, events.TOTP), words.Key("way_out.strong"))
	way(sms && secret, words.Key("way_out.sms_and_secret"))
	way(sms && !secret, words.Key("way_out.sms"))
	way(secret && !sms, words.Key("way_out.secret"))
	way(p.HasVoucher, words.Key("way_out.voucher"))
	way(!p.Until.IsZero(), words.Key("way_out.wait").With("time", p.Until.UTC().Format("2006-01-02 15:04 MST")))
	way(true, words.Key("way_out.support"))
	return in.Say(words.Key("error.on_probation_until").With("ways", strings.Join(ways, in.Say(words.Key("way_out.or")))))
}
