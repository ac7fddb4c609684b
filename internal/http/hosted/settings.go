package hosted

import (
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
)

const moveCodePath = "/account/phone/code"

// setting is a page with one field.
type setting struct {
	Path string
	// Fills is the gap in the profile that it is for.
	Fills       user.NextAction
	Title, Lead web.Text
	Input       input
	// current is nil for a secret.
	current func(user.Profile) string
	take    page
}

var settings []setting

func init() { // the pages lead on to each other, which a variable's own value cannot
	settings = []setting{{
		"/account/name", "FillName", web.Say("Как вас зовут?", "What is your name?"),
		web.Say("Так к вам будут обращаться приложения.", "It is what the apps will call you."),
		input{web.Say("Имя", "First name"), "text", "given-name", false},
		func(p user.Profile) string { return p.Public.FirstName }, setName,
	}, {
		"/account/pin", "FillPinCode", web.Say("Придумайте пин-код", "Choose a PIN"),
		web.Say("От 4 до 16 цифр, чтобы входить без СМС.", "It is 4 to 16 digits, and lets you sign in without an SMS."),
		input{web.Say("Новый пин-код", "New PIN"), "password", "off", true}, nil, setSecret(events.PinCode, web.Findings.NewPinCode),
	}, {
		"/account/email", "FillEmail", web.Say("Ваша почта", "Your email"),
		web.Say("Её увидят приложения. Для входа она не нужна.", "The apps can see it. It is not a way to sign in."),
		input{web.Say("Электронная почта", "Email"), "email", "email", false}, func(p user.Profile) string { return p.Email }, setEmail,
	}, {
		"/account/password", "FillPassword", web.Say("Придумайте пароль", "Choose a password"),
		web.Say("Не короче 8 символов. Подойдут несколько несвязанных слов.",
			"Use at least 8 characters. Several unrelated words work well."),
		input{web.Say("Новый пароль", "New password"), "password", "new-password", false}, nil,
		setSecret(events.Password, web.Findings.NewPassword),
	}, {
		"/account/phone", "", web.Say("Смена номера", "Change your number"),
		web.Say("Мы отправим код на новый номер. После смены остальные устройства будут отключены.",
			"We send a code to the new number. Once it has changed, your other devices are signed out."),
		input{web.Say("Новый номер", "New number"), "tel", "tel", false}, func(user.Profile) string { return "" }, requestMove,
	}}
}

func (s setting) show(v *visit) error {
	page := struct {
		setting
		Value string
	}{setting: s}
	if s.current != nil {
		page.Value = s.current(v.Me())
	}
	return show(v, "setting", page)
}

var saved = web.Say("Сохранено.", "Saved.")

func setName(v *visit) error {
	f := web.Findings{}
	return v.updateProfile(f, f.Line("firstName", v.typed("value"), user.MaxName), "")
}

func setEmail(v *visit) error {
	f := web.Findings{}
	return v.updateProfile(f, "", f.NewEmail(v.typed("value"), v.Me().Email))
}

func (v *visit) updateProfile(f web.Findings, name, email string) error {
	v.Flash.Typed = v.typed("value")
	if f.Check(name+email != "", "value", web.Say("Заполните поле", "Fill in the field")); f.Err() != nil {
		return f
	}
	_, err := v.Profiles.UpdateProfile(v.r.Context(), v.bearer(), name, email)
	return v.done(err, saved)
}

func removeEmail(v *visit) error {
	return v.done(v.Profiles.RemoveEmail(v.r.Context(), v.bearer()), web.Say("Почта удалена.", "The email is removed."))
}

func askToConfirmEmail(v *visit) error {
	return v.stay(v.Profiles.AskToConfirmEmail(v.r.Context(), v.bearer()),
		web.Say("Мы отправляем письмо со ссылкой.", "We are sending you a mail with a link."))
}

func setSecret(method events.Method, read func(web.Findings, secret.Text) secret.Text) page {
	return func(v *visit) error {
		f := web.Findings{}
		text := read(f, secret.Text(v.typed("value")))
		if f.Check(read(web.Findings{}, secret.Text(v.typed("again"))) == text, "value",
			web.Say("Значения не совпадают. Введите оба заново", "The two do not match. Type both again")); f.Err() != nil {
			return f
		}
		return v.done(v.Factors.SetCredential(v.r.Context(), v.bearer(), method, text), saved)
	}
}

func setTwoFactor(v *visit) error {
	return v.done(v.Factors.SetTwoFactor(v.r.Context(), v.bearer(), v.typed("on") != ""), saved)
}

func requestMove(v *visit) (err error) {
	f, reached := web.Findings{}, v.step()
	v.Flash.Typed = v.typed("value")
	number := f.Phone(v.typed("value"), v.Country)
	if err := f.Err(); err != nil {
		return err
	}
	if !reached.ForMove || reached.Phone != number || !reached.awaitsCode(v.Now()) {
		reached = step{Phone: number, ForMove: true}
		if reached.Code, err = v.Moves.Request(v.r.Context(), v.bearer(), number, v.Lang); err != nil {
			return err
		}
		v.reach(reached)
	}
	return v.goTo(moveCodePath)
}

func askForMoveCode(v *visit) error {
	if !v.step().ForMove {
		return v.goTo("/account/phone")
	}
	back := v.Link("/account/phone")
	return v.showProof(proofPage{typedProof: typedProofs[0], Phone: v.step().Phone, Change: back, Resend: back})
}

func confirmMove(v *visit) error {
	proof, err := v.proof(events.SMS)
	if err == nil {
		_, err = v.Moves.Confirm(v.r.Context(), v.bearer(), proof)
	}
	return v.done(err, web.Say("Номер изменён.", "Your number is changed."))
}
