package hosted

import (
	"errors"
	"net/http"
	"slices"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/notices"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
)

// The pages that the links in messages lead to. Each asks before it acts, since scanners open links. None reads or gives a session.
const (
	notMePath        = notices.NotMePath + "/{code}"
	confirmEmailPath = notices.ConfirmEmailPath + "/{code}"
)

var errSpentLink = web.Explained{Code: fault.NotFound, Detail: web.Say(
	"Эта ссылка уже использована, устарела или повреждена. Проверьте свой аккаунт или обратитесь в поддержку",
	"This link has been used, is too old or is broken. Check your account, or contact support",
)}

// byLink answers a form with a page, and not with a redirect, since the link may be spent by then.
func byLink(p func(v *visit, code string) error) page {
	return func(v *visit) error {
		v.form = v.r.URL.EscapedPath()
		switch err := p(v, mux.Vars(v.r)["code"]); {
		case errors.Is(err, user.ErrLinkSpent):
			return v.showFailure(errSpentLink)
		case err != nil:
			return v.showFailure(err)
		}
		return nil
	}
}

func (v *visit) linked(code string) (account.Linked, error) {
	signIn, genuine := v.Links.SignIn(code)
	if !genuine {
		return account.Linked{}, user.ErrLinkSpent
	}
	return v.Devices.Linked(v.r.Context(), signIn)
}

func askIfNotMe(v *visit, code string) error {
	linked, err := v.linked(code)
	if err != nil {
		return err
	}
	return render(v, http.StatusOK, "not_me", v.arrivalOf(linked.Arrival))
}

func disownByLink(v *visit, code string) error {
	linked, err := v.linked(code)
	if err != nil {
		return err
	}
	did, err := v.Devices.DisownByLink(v.r.Context(), linked)
	if err != nil {
		return err
	}
	return render(v, http.StatusOK, "disowned", v.report(did))
}

// report says what "This wasn't me" has done, and what it has not.
func (v *visit) report(did user.Disowning) (sentences []string) {
	say := func(is bool, ru, en string) {
		if is {
			sentences = append(sentences, web.Say(ru, en).In(v.Lang))
		}
	}
	say(did.Forgotten, "Устройство отключено и забыто.", "That device is signed out and forgotten.")
	say(!did.Forgotten && did.Along == 0, "Устройство отключено, но ему уже доверяют, и оно может войти снова.",
		"That device is signed out, but it is already trusted and can sign in again.")
	say(!did.Forgotten && did.Along > 0, "Устройство отключено.", "That device is signed out.")
	say(did.Along > 0, "Отключены и устройства, которые оно впустило или которые выглядят так же.",
		"Devices that it has let in, or that look the same, are signed out too.")
	say(!did.Forgotten && did.Along > 0, "Одному из них уже доверяют, и оно может войти снова.",
		"One of them is already trusted and can sign in again.")
	say(!did.Forgotten, "Нажмите «Это не я» на устройстве, которому доверяют, или срочно обратитесь в поддержку.",
		"Press “This wasn’t me” on a device that is trusted, or contact support at once.")
	say(did.Withdrawn != nil, "Всё, что оно заполнило, удалено.", "What it had filled in is gone.")
	say(slices.Contains(did.Exposed, events.PinCodeSetting),
		"Устройство знает ваш пин-код: смените его. На незнакомых устройствах пин-код больше не работает.",
		"It knows your PIN, so change that. The PIN no longer works on unknown devices.")
	say(slices.Contains(did.Exposed, events.PasswordSetting),
		"Устройство знает ваш пароль: смените его. На незнакомых устройствах пароль больше не работает.",
		"It knows your password, so change that. The password no longer works on unknown devices.")
	say(did.Added != nil, "Оно изменило аккаунт и может войти снова, пока вы не отмените отмеченное ниже.",
		"It has changed your account, and may get in again until you undo what is marked below.")
	say(did.OtherNewDevices > 0, "В аккаунт входили и другие новые устройства: проверьте список.",
		"Other new devices have signed in too, so check your list.")
	return sentences
}

type addressPage struct {
	Email     string
	Phone     phone.Number
	Confirmed bool
}

func askIfMyEmail(v *visit, code string) error {
	address, valid := v.Links.Address(code, v.Now())
	if !valid {
		return user.ErrLinkSpent
	}
	p, err := v.Profiles.MayConfirmEmail(v.r.Context(), address.User, address.Email)
	if err != nil {
		return err
	}
	return render(v, http.StatusOK, "confirm_email", addressPage{address.Email, p.Phone, p.EmailConfirmed})
}

func confirmEmail(v *visit, code string) error {
	address, valid := v.Links.Address(code, v.Now())
	if !valid {
		return user.ErrLinkSpent
	}
	if err := v.Profiles.ConfirmEmail(v.r.Context(), address.User, address.Email); err != nil {
		return err
	}
	return render(v, http.StatusOK, "confirm_email", addressPage{Email: address.Email, Confirmed: true})
}
