package notices

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mileusna/useragent"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/words"
)

var changes = map[events.Notice]words.Text{
	"EmailChanged":         words.Key("change.email_changed"),
	"EmailRemoved":         words.Key("change.email_removed"),
	"PhoneChanged":         words.Key("change.phone_changed"),
	"AccountClosed":        words.Key("change.account_closed"),
	"PinCodeSet":           words.Key("change.pin_set"),
	"PasswordSet":          words.Key("change.password_set"),
	"PasskeyAdded":         words.Key("change.passkey_added"),
	"PasskeyRemoved":       words.Key("change.passkey_removed"),
	"TotpSet":              words.Key("change.authenticator_set"),
	"TotpRemoved":          words.Key("change.authenticator_removed"),
	"TwoFactorEnabled":     words.Key("change.two_factor_on"),
	"TwoFactorDisabled":    words.Key("change.two_factor_off"),
	"StrongSignInEnabled":  words.Key("change.strong_on"),
	"StrongSignInDisabled": words.Key("change.strong_off"),
	"SecurityReset":        words.Key("change.reset"),
}

// Change words one that was made to a way in.
func Change(what events.Notice, in words.Language) string {
	return in.Say(cmp.Or(changes[what], words.Key("change.unnamed")))
}

var methods = map[events.Method]words.Text{
	events.SMS:          words.Key("method.sms"),
	events.PinCode:      words.Key("method.pin"),
	events.Password:     words.Key("method.password"),
	events.Passkey:      words.Key("method.passkey"),
	events.TOTP:         words.Key("method.authenticator"),
	events.RecoveryCode: words.Key("method.recovery_code"),
}

// MadeWith words a text whose {method} says which proof was given.
func MadeWith(text words.Text, by events.Method, in words.Language) string {
	return in.Say(text.With("method", in.Say(methods[by])))
}

// browsers are all that get their name. For any other agent the library returns the caller's own text, which could be a false instruction.
var browsers = []string{
	useragent.Chrome, useragent.HeadlessChrome, useragent.Firefox, useragent.Safari, useragent.Edge, useragent.Opera, useragent.OperaMini,
	useragent.OperaTouch, useragent.Vivaldi, useragent.SamsungBrowser, "YaBrowser", "Miui Browser", "Huawei Browser",
}

// DeviceName goes by what the device says of itself, so it is only a help to the eye.
func DeviceName(platform events.Platform, d events.Device, in words.Language) string {
	switch agent := useragent.Parse(d.UserAgent); {
	case platform == events.IOS:
		return in.Say(words.Key("device.ios"))
	case platform == events.Android:
		return in.Say(words.Key("device.android"))
	case agent.OS != "" && slices.Contains(browsers, agent.Name):
		return in.Say(words.Key("device.browser").With("browser", agent.Name).With("system", agent.OS))
	case agent.OS != "":
		return in.Say(words.Key("device.system").With("system", agent.OS))
	}
	return in.Say(words.Key("device.unknown"))
}

// letter is a message as an SMS, and as a mail.
type letter struct{ short, subject, long string }

// write takes the display name of the message's app, if it has one.
func (p Postman) write(s events.Stored, due *events.MessageDue, app string) letter {
	in := p.Words.In(string(due.Language))
	if due.Topic == events.AboutAddress {
		link := p.Links.confirmEmail(Address{s.Owner, due.To.Value, s.At.Add(emailLinkLife)})
		return letter{
			subject: in.Say(words.Key("message.confirm_email_subject")),
			long:    in.Say(words.Key("message.confirm_email").With("link", link)),
		}
	}
	happened, circumstances, advice := whatHappened(due, in), p.circumstances(s, due, app, in), p.advice(s, due, in)
	fill := func(frame words.Text, what string) string {
		return in.Say(frame.With("what", what).With("circumstances", circumstances).With("advice", advice))
	}
	return letter{
		short:   fill(words.Key("message.sms"), strings.Join(happened, ". ")),
		subject: fill(words.Key("message.subject"), happened[0]),
		long:    fill(words.Key("message.mail"), strings.Join(happened, ". ")),
	}
}

func whatHappened(due *events.MessageDue, in words.Language) (happened []string) {
	switch {
	case due.Topic == events.AboutNewDevice:
		return []string{MadeWith(words.Key("message.new_device"), due.Method, in)}
	case due.Topic == events.AboutLeaving && due.Channel == events.BySMS:
		return []string{in.Say(words.Key("message.moved"))}
	}
	for _, change := range due.Changes {
		happened = append(happened, Change(change, in))
	}
	return happened
}

func (p Postman) circumstances(s events.Stored, due *events.MessageDue, app string, in words.Language) string {
	facts := []string{in.Time(s.At)}
	if from := due.Device.Value; s.Actor.IsStaff() {
		facts = append(facts, in.Say(words.Key("message.by_support")))
	} else if !due.Brief {
		at := p.Atlas.Locate(from.IPAddress)
		facts = append(facts, app, DeviceName(due.Platform, from, in), at.City, at.Country)
		if at.City+at.Country == "" {
			facts = append(facts, from.IPAddress)
		}
	}
	said := strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", ")
	if due.Last {
		said += ". " + in.Say(words.Key("message.last"))
	}
	return said
}

func (p Postman) advice(s events.Stored, due *events.MessageDue, in words.Language) string {
	switch {
	case s.Actor.IsStaff():
		return in.WithSupport(words.Key("message.if_not_asked_for"))
	case due.Topic == events.AboutNewDevice && !due.Brief:
		return in.Say(words.Key("message.not_you").With("link", p.Links.NotMe(id.FamilyOf(due.SessionID))))
	}
	return in.WithSupport(words.Key("message.if_not_you"))
}
