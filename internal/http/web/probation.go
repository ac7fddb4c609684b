package web

import (
	"slices"
	"strings"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/user"
)

func explainProbation(p *user.Probation) Text {
	has := func(methods ...events.Method) bool {
		return slices.ContainsFunc(p.Proofs, func(m events.Method) bool { return slices.Contains(methods, m) })
	}
	var ru, en []string
	way := func(open bool, russian, english string) {
		if open {
			ru, en = append(ru, russian), append(en, english)
		}
	}
	sms, secret, until := has(events.SMS), has(events.PinCode, events.Password), p.Until.UTC().Format("2006-01-02 15:04 MST")
	way(has(events.Passkey, events.TOTP), "подтвердите ключ доступа или код аутентификатора", "confirm your passkey or authenticator app")
	way(sms && secret, "подтвердите код из СМС и пин-код или пароль", "confirm an SMS code and your PIN or password")
	way(sms && !secret, "подтвердите код из СМС", "confirm an SMS code")
	way(secret && !sms, "подтвердите пин-код или пароль", "confirm your PIN or password")
	way(p.HasVoucher, "одобрите его на устройстве, которым уже пользуетесь", "approve it on a device that you already use")
	way(!p.Until.IsZero(), "подождите до "+until, "wait until "+until)
	way(true, "обратитесь в поддержку", "contact support")
	refusal := refusals[fault.OnProbation].detail
	return Text{refusal.ru + ": " + strings.Join(ru, ", либо "), refusal.en + ": " + strings.Join(en, ", or ")}
}
