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
	"pin.internal/identity/internal/words"
)

// The pages that the links in messages lead to. Each asks before it acts, since scanners open links. None reads or gives a session.
const (
	notMePath        = notices.NotMePath + "/{code}"
	disownedPath     = notices.NotMePath + "/done"
	confirmEmailPath = notices.ConfirmEmailPath + "/{code}"
)

var errSpentLink = web.Explained{Code: fault.NotFound, Detail: words.Key("refusal.spent_link")}

// byLink shows a refusal at once, since the link that a redirect would lead back to may be spent by then.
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

// aboutSignIn runs a page for the sign-in that a link names.
// If the link has done its work, as it has when its form is sent twice, the visitor is led on to securing the account.
func aboutSignIn(p func(*visit, account.Linked) error) page {
	return byLink(func(v *visit, code string) error {
		signIn, genuine := v.Links.SignIn(code)
		if !genuine {
			return user.ErrLinkSpent
		}
		linked, err := v.Devices.Linked(v.r.Context(), signIn)
		if err == nil {
			err = p(v, linked)
		}
		if errors.Is(err, user.ErrLinkUsed) {
			return render(v, http.StatusNotFound, "link_used", v.linkIn(flow{For: linked.User}, securePath))
		}
		return err
	})
}

func askIfNotMe(v *visit, linked account.Linked) error {
	return render(v, http.StatusOK, "not_me", v.arrivalOf(linked.Arrival))
}

func disownByLink(v *visit, linked account.Linked) error {
	did, err := v.Devices.DisownByLink(v.r.Context(), linked)
	if err != nil {
		return err
	}
	v.clearCookie(secureCookie)
	did.Revoked = nil // the page does not list them, and an address must stay short
	return v.redirect(v.linkIn(flow{For: linked.User, Disowned: &did}, disownedPath))
}

// showDisowned has the result in its address, so that a reload or another language does not meet the spent link.
func showDisowned(v *visit) error {
	if v.Flow.Disowned == nil {
		return errNoSuchPage
	}
	return render(v, http.StatusOK, "disowned", struct {
		Report []words.Text
		Secure string
	}{report(*v.Flow.Disowned), v.linkIn(flow{For: v.Flow.For}, securePath)})
}

// report says what "This wasn't me" has done, and what it has not.
func report(did user.Disowning) (sentences []words.Text) {
	say := func(is bool, text words.Text) {
		if is {
			sentences = append(sentences, text)
		}
	}
	say(did.Forgotten, words.Key("disowned.forgotten"))
	say(!did.Forgotten && did.Along == 0, words.Key("disowned.still_trusted"))
	say(!did.Forgotten && did.Along > 0, words.Key("disowned.ended"))
	say(did.Along > 0, words.Key("disowned.along"))
	say(!did.Forgotten && did.Along > 0, words.Key("disowned.one_trusted"))
	say(!did.Forgotten, words.Key("disowned.use_trusted"))
	say(did.Withdrawn != nil, words.Key("disowned.withdrawn"))
	say(slices.Contains(did.Exposed, events.PinCodeSetting), words.Key("disowned.knows_pin"))
	say(slices.Contains(did.Exposed, events.PasswordSetting), words.Key("disowned.knows_password"))
	say(did.Added != nil, words.Key("disowned.has_changed"))
	say(did.OtherNewDevices > 0, words.Key("disowned.more_devices"))
	return sentences
}

type addressPage struct {
	Email     string
	Phone     phone.Number
	Confirmed bool
}

// aboutAddress runs a page for the email address that a link names.
func aboutAddress(p func(*visit, notices.Address) error) page {
	return byLink(func(v *visit, code string) error {
		if address, valid := v.Links.Address(code, v.Now()); valid {
			return p(v, address)
		}
		return user.ErrLinkSpent
	})
}

func askIfMyEmail(v *visit, address notices.Address) error {
	p, err := v.Owners.MayConfirmEmail(v.r.Context(), address.User, address.Email)
	if err != nil {
		return err
	}
	return render(v, http.StatusOK, "confirm_email", addressPage{address.Email, p.Phone, p.EmailConfirmed})
}

func confirmEmail(v *visit, address notices.Address) error {
	if err := v.Owners.ConfirmEmail(v.r.Context(), address.User, address.Email); err != nil {
		return err
	}
	return render(v, http.StatusOK, "confirm_email", addressPage{Email: address.Email, Confirmed: true})
}
