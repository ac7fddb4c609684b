package account

import (
	"net/http"
	"net/mail"
	"regexp"
	"strings"

	"golang.org/x/net/idna"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/http/wire"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/user"
)

var (
	notAnEmail   = web.Say("Неверный адрес электронной почты", "Not a valid email address")
	phoneIsFixed = web.Say("Номер меняется через /me/phone/request", "The phone number is changed through /me/phone/request")

	// mailDomain is a name of two or more labels, in ASCII, that ends as a top-level domain can.
	mailDomain = regexp.MustCompile(`^([a-z0-9-]{1,63}\.)+([a-z]{2,63}|xn--[a-z0-9-]+)$`)
)

func (a *API) getProfile(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	profile, err := a.Profiles.Profile(r.Context(), bearer)
	if err != nil {
		return err
	}
	return web.OK(w, wire.ProfileOf(profile))
}

func (a *API) updateProfile(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		FirstName   string `json:"firstName"`
		Email       string `json:"email"`
		PhoneNumber string `json:"phoneNumber"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	// A client may send back the whole profile that it read, so only what differs from it is judged.
	current, err := a.Profiles.Profile(r.Context(), bearer)
	if err != nil {
		return err
	}
	f := web.Findings{}
	firstName, email := f.Line("firstName", form.FirstName, user.MaxName), f.Line("email", form.Email, user.MaxEmail)
	f.Check(email == "" || email == current.Email || email == user.MaskEmail(current.Email) || isEmail(email), "email", notAnEmail)
	if form.PhoneNumber != "" && form.PhoneNumber != current.Phone.E164() {
		number, _ := phone.Parse(form.PhoneNumber, a.Country)
		f.Check(number.Canonical() == current.Phone.Canonical(), "phoneNumber", phoneIsFixed)
	}
	if err := f.Err(); err != nil {
		return err
	}
	profile, err := a.Profiles.UpdateProfile(r.Context(), bearer, firstName, email)
	if err != nil {
		return err
	}
	return web.OK(w, wire.ProfileOf(profile))
}

func (a *API) removeEmail(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	return web.NoContent(w, a.Profiles.RemoveEmail(r.Context(), bearer))
}

func (a *API) closeAccount(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	return web.NoContent(w, a.Profiles.CloseAccount(r.Context(), bearer))
}

func isEmail(text string) bool {
	// The mapping below would pass look-alikes and invisible characters, which would then be stored.
	if text != typed.Plain(text) || strings.Contains(text, "。") {
		return false
	}
	address, addressErr := mail.ParseAddress(text)
	domain, domainErr := idna.Lookup.ToASCII(text[strings.LastIndex(text, "@")+1:])
	return addressErr == nil && address.Address == text && domainErr == nil && mailDomain.MatchString(domain)
}
