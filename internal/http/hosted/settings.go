package hosted

import (
	"errors"
	"time"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/words"
)

const (
	pinPath      = "/account/pin"
	passwordPath = "/account/password"
	emailPath    = "/account/email"
	phonePath    = "/account/phone"
	moveCodePath = phonePath + "/code"
)

// setting is a page with one field.
type setting struct {
	Path string
	// Fills is the gap in the profile that it is for.
	Fills       user.NextAction
	Title, Lead words.Text
	Input       input
	// current is nil unless the field starts with a value.
	current func(user.Profile) string
	isGap   func(user.Profile) bool
	take    page
}

var settings []setting

func init() { // the pages lead on to each other, which a variable's own value cannot
	settings = []setting{{
		Path: "/account/name", Fills: "FillName", Title: words.Key("setting.name_title"), Lead: words.Key("setting.name_lead"),
		Input:   input{words.Key("setting.name_label"), "text", "given-name", false},
		current: func(p user.Profile) string { return p.Public.FirstName },
		isGap:   func(p user.Profile) bool { return p.Public.FirstName == "" }, take: setName,
	}, {
		Path: pinPath, Fills: "FillPinCode", Title: words.Key("setting.pin_title"), Lead: words.Key("setting.pin_lead"),
		Input: input{words.Key("setting.pin_label"), "password", "off", true},
		isGap: func(p user.Profile) bool { return !p.HasPinCode }, take: setSecret(events.PinCode, web.FieldErrors.NewPinCode),
	}, {
		Path: emailPath, Fills: "FillEmail", Title: words.Key("setting.email_title"), Lead: words.Key("setting.email_lead"),
		Input:   input{words.Key("setting.email_label"), "email", "email", false},
		current: func(p user.Profile) string { return p.Email },
		isGap:   func(p user.Profile) bool { return p.Email == "" }, take: setEmail,
	}, {
		Path: passwordPath, Fills: "FillPassword", Title: words.Key("setting.password_title"), Lead: words.Key("setting.password_lead"),
		Input: input{words.Key("setting.password_label"), "password", "new-password", false},
		isGap: func(p user.Profile) bool { return !p.HasPassword }, take: setSecret(events.Password, web.FieldErrors.NewPassword),
	}, {
		Path: phonePath, Title: words.Key("setting.phone_title"), Lead: words.Key("setting.phone_lead"),
		Input: input{words.Key("setting.phone_label"), "tel", "tel", false},
		isGap: func(user.Profile) bool { return false }, take: requestMove,
	}}
}

func (s setting) show(v *visit) error {
	page := struct {
		setting
		Value string
		// SignsOut says that it replaces a way in.
		SignsOut bool
	}{setting: s, SignsOut: s.current == nil && !s.isGap(v.Me())}
	if s.current != nil {
		page.Value = s.current(v.Me())
	}
	return show(v, "setting", page)
}

var saved = words.Key("page.saved")

func setName(v *visit) error {
	f := web.FieldErrors{}
	return v.updateProfile(f, f.Line("firstName", v.typed("value"), user.MaxName), "")
}

func setEmail(v *visit) error {
	f := web.FieldErrors{}
	return v.updateProfile(f, "", f.NewEmail(v.typed("value"), v.Me().Email))
}

func (v *visit) updateProfile(f web.FieldErrors, name, email string) error {
	v.Flash.Typed = v.typed("value")
	if f.Check(name+email != "", "value", words.Key("field.empty")); f.Err() != nil {
		return f
	}
	p, err := v.Owners.UpdateProfile(v.r.Context(), v.bearer(), name, email)
	if email != "" && v.Owners.SendsMail() && !p.EmailConfirmed {
		return v.done(err, words.Key("setting.saved_unconfirmed"))
	}
	return v.done(err, saved)
}

func askToRemoveEmail(v *visit) error {
	if v.Me().Email == "" {
		return v.goTo(emailPath)
	}
	return show(v, "question", question{
		Title: words.Key("setting.remove_email_title"), Lead: words.Key("setting.remove_email_lead").With("email", v.Me().Email),
		Button: words.Key("setting.remove_email"), From: emailPath, Field: "email", Value: v.Me().Email,
	})
}

func removeEmail(v *visit) error {
	if named, has := v.typed("email"), v.Me().Email; named != "" && has != "" && named != has {
		return account.ErrOutdatedForm
	}
	return v.done(v.change((*user.User).RemoveEmail), words.Key("setting.email_removed"))
}

func askToConfirmEmail(v *visit) error {
	err := v.Owners.AskToConfirmEmail(v.r.Context(), v.bearer(), time.Minute)
	switch {
	case errors.Is(err, user.ErrJustMailed):
		return v.stay(nil, words.Key("setting.link_just_sent"))
	case v.Me().EmailConfirmed: // in another tab
		return v.stay(err, words.Key("setting.email_is_confirmed"))
	}
	return v.stay(err, words.Key("setting.link_sent"))
}

func setSecret(method events.Method, read func(web.FieldErrors, secret.Text) secret.Text) page {
	return func(v *visit) error {
		f := web.FieldErrors{}
		text := read(f, secret.Text(v.typed("value")))
		if f.Check(read(web.FieldErrors{}, secret.Text(v.typed("again"))) == text, "value",
			words.Key("field.mismatch")); f.Err() != nil {
			return f
		}
		set, err := v.Factors.SetCredential(v.r.Context(), v.bearer(), method, text, v.sentForm(v.retry()))
		if err != nil {
			return err
		}
		if _, securing := v.securing(); securing && set.Same {
			return web.FieldErrors{"value": words.Key("secure.same_secret")}
		}
		switch v.noteSecuredByForm(set.Before, v.form); {
		case set.Before:
			return v.afterSecondSending()
		case v.Flow.Forgot != nil && v.Flow.App != nil && !v.meetsApp():
			return v.done(nil, words.Key("setting.saved_but_app_asks"))
		}
		return v.done(nil, saved)
	}
}

func (v *visit) afterSecondSending() error {
	v.tell(words.Key("setting.sent_before"))
	if gap, _ := v.nextGap(); gap == "" && v.Flow.Back == nil && v.Flow.App != nil { // the app's own pages would not show that
		return v.goTo(v.form)
	}
	return v.goOn()
}

func askAboutTwoFactor(v *visit) error {
	q := question{
		Title: words.Key("setting.two_factor_on_title"), Lead: words.Key("setting.two_factor_on_lead"),
		Button: words.Key("strong.turn_on"), Field: "on", Value: "1", From: passwordPath,
	}
	if v.Me().TwoFactor {
		q = question{
			Title: words.Key("setting.two_factor_off_title"), Lead: words.Key("setting.two_factor_off_lead"),
			Button: words.Key("strong.turn_off"), From: passwordPath,
		}
	}
	return show(v, "question", q)
}

func setTwoFactor(v *visit) error {
	return v.done(v.change(account.With((*user.User).SetTwoFactor, v.typed("on") != "")), saved)
}

func requestMove(v *visit) error {
	f := web.FieldErrors{}
	number := f.Phone(v.typed("value"), v.Country)
	if v.Flash.Typed = v.typed("value"); f.Err() != nil {
		return f
	}
	if number.Canonical() == v.Me().Phone.Canonical() { // its step would be a step-up's
		return account.ErrSameNumber
	}
	reached, err := v.withCode(v.stepWith(number), func() (commands.CodeTicket, error) {
		return v.Moves.Request(v.r.Context(), v.bearer(), number, v.Lang, v.retry())
	})
	if err != nil {
		return err
	}
	v.reach(reached)
	return v.goTo(moveCodePath)
}

func askForMoveCode(v *visit) error {
	reached, back := v.step(), v.Link(phonePath)
	if !reached.hasCode() || v.held.User.Has(reached.Phone) {
		return v.goTo(phonePath)
	}
	return v.showProof(reached, proofPage{typedProof: typedProofs[0], Change: back, Resend: back})
}

func confirmMove(v *visit) error {
	reached := v.step()
	if !reached.hasCode() {
		return v.stay(nil, tookTooLong)
	}
	proof, err := v.proof(events.SMS, reached)
	if err == nil {
		_, err = v.Moves.Confirm(v.r.Context(), v.bearer(), proof)
	}
	if err != nil {
		return err
	}
	v.noteSecured(phonePath)
	reached.Code.ResendAt = time.Time{} // the form may come again, but a step-up must not wait for this code
	v.keepStep(reached)
	return v.done(nil, words.Key("setting.phone_changed"))
}
