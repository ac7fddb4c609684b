package httpapi

import (
	"net/http"
	"net/mail"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
)

const minPassword = 8

var (
	pinCodeShape = regexp.MustCompile(`^[0-9]{4,16}$`)

	notAPinCode = text{"От 4 до 16 цифр", "Must be 4 to 16 digits"}
	commonPin   = text{
		"Такой пин-код легко угадать: избегайте повторов (1111, 1212) и последовательностей (1234)",
		"This PIN is too easy to guess: avoid repeats (1111, 1212) and runs (1234)",
	}
	tooShort   = text{"Не короче %d символов", "At least %d characters"}
	notAnEmail = text{"Неверный адрес электронной почты", "Not a valid email address"}
)

type profileBody struct {
	ID                     id.User         `json:"id"`
	PhoneNumber            *string         `json:"phoneNumber"`
	FirstName              *string         `json:"firstName"`
	Email                  *string         `json:"email"`
	Status                 events.Status   `json:"status,omitempty"`
	PhoneNumberConfirmedAt *time.Time      `json:"phoneNumberConfirmedAt"`
	LastSignInAt           *time.Time      `json:"lastSignInAt"`
	TwoFactorEnabled       bool            `json:"twoFactorEnabled"`
	HasPinCode             bool            `json:"hasPinCode"`
	HasPassword            bool            `json:"hasPassword"`
	NextAction             user.NextAction `json:"nextAction,omitempty"`
}

func profileOf(p user.Profile) profileBody {
	return profileBody{
		ID: p.ID, PhoneNumber: orNull(p.Phone.E164()), FirstName: orNull(p.Public.FirstName), Email: orNull(p.Email), Status: p.Status,
		PhoneNumberConfirmedAt: orNull(p.PhoneConfirmedAt), LastSignInAt: orNull(p.LastSignInAt),
		TwoFactorEnabled: p.TwoFactor, HasPinCode: p.HasPinCode, HasPassword: p.HasPassword, NextAction: p.NextAction(),
	}
}

func (a *API) getProfile(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	profile, err := a.Commands.Profile(r.Context(), bearer)
	if err != nil {
		return err
	}
	return ok(w, profileOf(profile))
}

func (a *API) updateProfile(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		FirstName string `json:"firstName"`
		Email     string `json:"email"`
	}
	if err := decode(r, &form); err != nil {
		return err
	}
	f := findings{}
	firstName, email := f.line("firstName", form.FirstName, maxName), f.line("email", form.Email, 254)
	address, err := mail.ParseAddress(email)
	f.check(email == "" || err == nil && address.Address == email, "email", notAnEmail)
	if err := f.err(); err != nil {
		return err
	}
	profile, err := a.Commands.UpdateProfile(r.Context(), bearer, firstName, email)
	if err != nil {
		return err
	}
	return ok(w, profileOf(profile))
}

func (a *API) setPinCode(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		PinCode secret.Text `json:"pinCode"`
	}
	if err := decode(r, &form); err != nil {
		return err
	}
	f := findings{}
	f.check(pinCodeShape.MatchString(form.PinCode.Reveal()), "pinCode", notAPinCode)
	f.check(!secret.IsCommonPin(form.PinCode), "pinCode", commonPin)
	if err := f.err(); err != nil {
		return err
	}
	return noContent(w, a.Commands.SetCredential(r.Context(), bearer, events.PinCode, form.PinCode))
}

func (a *API) setPassword(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Password secret.Text `json:"password"`
	}
	if err := decode(r, &form); err != nil {
		return err
	}
	f, password := findings{}, normalised(form.Password)
	f.check(utf8.RuneCountInString(password.Reveal()) >= minPassword, "password", tooShort.with(minPassword))
	// JSON turns every half of a surrogate pair into this one character.
	f.check(!strings.ContainsRune(password.Reveal(), utf8.RuneError), "password", notText)
	f.maxLength("password", password.Reveal(), maxPassword)
	if err := f.err(); err != nil {
		return err
	}
	return noContent(w, a.Commands.SetCredential(r.Context(), bearer, events.Password, password))
}

func (a *API) setTwoFactor(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Enabled *bool `json:"enabled"`
	}
	if err := decode(r, &form); err != nil {
		return err
	}
	if form.Enabled == nil {
		return findings{"enabled": required}
	}
	return noContent(w, a.Commands.SetTwoFactor(r.Context(), bearer, *form.Enabled))
}
