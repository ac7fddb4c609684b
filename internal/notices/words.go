package notices

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mileusna/useragent"
	"golang.org/x/text/language"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

type words struct{ ru, en string }

func (w words) in(tag language.Tag) string {
	if tag == language.English {
		return w.en
	}
	return w.ru
}

func tagOf(in events.Language) language.Tag {
	if in == "en" {
		return language.English
	}
	return language.Russian
}

var changes = map[events.Notice]words{
	"EmailChanged":         {"Изменена почта", "The email was changed"},
	"EmailRemoved":         {"Удалена почта", "The email was removed"},
	"PhoneChanged":         {"Изменён номер аккаунта", "The account's number was changed"},
	"AccountClosed":        {"Аккаунт закрыт", "The account was closed"},
	"PinCodeSet":           {"Задан пин-код", "The PIN was set"},
	"PasswordSet":          {"Задан пароль", "The password was set"},
	"PasskeyAdded":         {"Добавлен ключ доступа", "A passkey was added"},
	"PasskeyRemoved":       {"Удалён ключ доступа", "A passkey was removed"},
	"TotpSet":              {"Настроен аутентификатор", "An authenticator app was set up"},
	"TotpRemoved":          {"Удалён аутентификатор", "The authenticator app was removed"},
	"TwoFactorEnabled":     {"Включён код после пароля", "The code after the password was turned on"},
	"TwoFactorDisabled":    {"Выключен код после пароля", "The code after the password was turned off"},
	"StrongSignInEnabled":  {"Включён усиленный вход, с новыми резервными кодами", "Strong sign-in was set, with new recovery codes"},
	"StrongSignInDisabled": {"Выключен усиленный вход", "Strong sign-in was turned off"},
	"SecurityReset":        {"Способы входа сброшены", "The ways to sign in were reset"},
}

// Change words one that was made to a way in.
func Change(what events.Notice, in language.Tag) string {
	return cmp.Or(changes[what], words{"Изменён способ входа", "A way to sign in was changed"}).in(in)
}

var signIns = map[events.Method]words{
	events.SMS:          {"по коду из СМС", "with an SMS code"},
	events.PinCode:      {"по пин-коду", "with the PIN"},
	events.Password:     {"по паролю", "with the password"},
	events.Passkey:      {"по ключу доступа", "with a passkey"},
	events.TOTP:         {"с аутентификатором", "with the authenticator app"},
	events.RecoveryCode: {"по резервному коду", "with a recovery code"},
}

// SignIn words one by its method.
func SignIn(by events.Method, in language.Tag) string {
	return words{"Вход ", "Signed in "}.in(in) + signIns[by].in(in)
}

// browsers are all that get their name. For any other agent the library returns the caller's own text, which could be a false instruction.
var browsers = []string{
	useragent.Chrome, useragent.HeadlessChrome, useragent.Firefox, useragent.Safari, useragent.Edge, useragent.Opera, useragent.OperaMini,
	useragent.OperaTouch, useragent.Vivaldi, useragent.SamsungBrowser, "YaBrowser", "Miui Browser", "Huawei Browser",
}

// DeviceName goes by what the device says of itself, so it is only a help to the eye.
func DeviceName(platform events.Platform, d events.Device, in language.Tag) string {
	switch agent := useragent.Parse(d.UserAgent); {
	case platform == events.IOS:
		return words{"Приложение для iOS", "iOS app"}.in(in)
	case platform == events.Android:
		return words{"Приложение для Android", "Android app"}.in(in)
	case agent.OS != "" && slices.Contains(browsers, agent.Name):
		return agent.Name + words{" на ", " on "}.in(in) + agent.OS
	case agent.OS != "":
		return words{"Устройство на ", "A device on "}.in(in) + agent.OS
	}
	return words{"Неизвестное устройство", "Unknown device"}.in(in)
}

// letter is a message as an SMS, and as a mail.
type letter struct{ short, subject, long string }

func (p Postman) write(s events.Stored, due *events.MessageDue) letter {
	in := tagOf(due.Language)
	say := func(ru, en string) string { return words{ru, en}.in(in) }
	if due.Topic == events.AboutAddress {
		return letter{subject: p.Brand + say(": подтвердите почту", ": confirm your email"), long: fmt.Sprintf(say(
			"Этот адрес указан в аккаунте %s. Подтвердите его, и мы будем сообщать сюда о новых устройствах и о смене способов "+
				"входа:\n\n%s\n\nСсылка действует 7 дней. Если вы не указывали этот адрес, ничего не делайте.\n",
			"This address was given for a %s account. Confirm it, and we will tell you here of new devices and of changes to how you "+
				"sign in:\n\n%s\n\nThe link works for 7 days. If you did not give this address, do nothing.\n",
		), p.Brand, p.Links.confirmEmail(Address{s.Owner, due.To.Value, s.At.Add(emailLinkLife)}))}
	}

	var happened []string
	for _, change := range due.Changes {
		happened = append(happened, Change(change, in))
	}
	advice := say("Если это не вы, срочно обратитесь в поддержку.", "If this was not you, contact support at once.")
	if due.Topic == events.AboutNewDevice {
		happened = []string{say("Вход с нового устройства ", "A new device signed in ") + signIns[due.Method].in(in)}
		if !due.Brief {
			advice = say("Не вы? ", "Not you? ") + p.Links.NotMe(id.FamilyOf(due.SessionID))
		}
	}
	if due.Topic == events.AboutLeaving && due.Channel == events.BySMS {
		happened = []string{say("Аккаунт перенесён на другой номер", "The account was moved to another number")}
	}
	facts := []string{s.At.UTC().Format(say("02.01.2006 15:04 MST", "2 Jan 2006 15:04 MST"))}
	if from := due.Device.Value; s.Actor.IsStaff() {
		facts = append(facts, say("через поддержку", "by support"))
		advice = say("Если вы об этом не просили, срочно обратитесь в поддержку.", "If you did not ask for this, contact support at once.")
	} else if !due.Brief {
		at := p.Atlas.Locate(from.IPAddress)
		facts = append(facts, DeviceName(due.Platform, from, in), cmp.Or(strings.Trim(at.City+", "+at.Country, ", "), from.IPAddress))
	}
	what, circumstances := strings.Join(happened, ". "), strings.TrimSuffix(strings.Join(facts, ", "), ", ")
	if due.Last {
		circumstances += say(". Таких событий много, и о следующих мы можем не сообщить", ". There have been many, and more may go untold")
	}
	return letter{
		short:   fmt.Sprintf("%s: %s. %s. %s", p.Brand, what, circumstances, advice),
		subject: p.Brand + ": " + happened[0],
		long:    fmt.Sprintf("%s.\n%s.\n\n%s\n\n%s\n", what, circumstances, advice, p.Brand),
	}
}
