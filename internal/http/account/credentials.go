package account

import (
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
)

const minPassword = 8

var (
	pinCodeShape = regexp.MustCompile(`^[0-9]{4,16}$`)

	notAPinCode = web.Say("От 4 до 16 цифр", "Must be 4 to 16 digits")
	commonPin   = web.Say(
		"Такой пин-код легко угадать: избегайте повторов (1111, 1212) и последовательностей (1234)",
		"This PIN is too easy to guess: avoid repeats (1111, 1212) and runs (1234)",
	)
	tooShort = web.Say("Не короче %d символов", "At least %d characters")
)

func (a *api) setPinCode(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		PinCode secret.Text `json:"pinCode"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.Findings{}
	f.Check(pinCodeShape.MatchString(form.PinCode.Reveal()), "pinCode", notAPinCode)
	f.Check(!secret.IsCommonPin(form.PinCode), "pinCode", commonPin)
	if err := f.Err(); err != nil {
		return err
	}
	return web.NoContent(w, a.Commands.SetCredential(r.Context(), bearer, events.PinCode, form.PinCode))
}

func (a *api) setPassword(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Password secret.Text `json:"password"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f, password := web.Findings{}, web.NormalisePassword(form.Password)
	f.Check(utf8.RuneCountInString(password.Reveal()) >= minPassword, "password", tooShort.With(minPassword))
	// JSON turns every half of a surrogate pair into this one character.
	f.Check(!strings.ContainsRune(password.Reveal(), utf8.RuneError), "password", web.NotText)
	f.MaxLength("password", password.Reveal(), web.MaxPassword)
	if err := f.Err(); err != nil {
		return err
	}
	return web.NoContent(w, a.Commands.SetCredential(r.Context(), bearer, events.Password, password))
}

func (a *api) setTwoFactor(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Enabled *bool `json:"enabled"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	if form.Enabled == nil {
		return web.Findings{"enabled": web.Required}
	}
	return web.NoContent(w, a.Commands.SetTwoFactor(r.Context(), bearer, *form.Enabled))
}
