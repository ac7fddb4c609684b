package account

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands/account"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
)

const minPassword = 8

var (
	pinCodeShape = regexp.MustCompile(`^[0-9]{4,16}$`)

	notAPinCode  = web.Say("От 4 до 16 цифр", "Must be 4 to 16 digits")
	guessablePin = web.Say(
		"Такой пин-код легко угадать: избегайте повторов (1111, 1122), последовательностей (1234, 2580), годов и конца своего номера",
		"This PIN is too easy to guess: avoid repeats (1111, 1122), runs (1234, 2580), years and the end of your number",
	)
	guessablePassword = web.Say(
		"Такой пароль легко угадать: он слишком распространён или повторяет ваш номер. Попробуйте несколько несвязанных слов",
		"This password is too easy to guess: it is common, or your own number. Try several unrelated words",
	)
	tooShort = web.Say("Не короче %d символов", "At least %d characters")
)

func (a *API) setPinCode(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		PinCode secret.Text `json:"pinCode"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	pin := web.NormaliseDigits(form.PinCode)
	if !pinCodeShape.MatchString(pin.Reveal()) {
		return web.Findings{"pinCode": notAPinCode}
	}
	err := a.Factors.SetCredential(r.Context(), bearer, events.PinCode, pin)
	if errors.Is(err, account.ErrGuessable) {
		return web.Findings{"pinCode": guessablePin}
	}
	return web.NoContent(w, err)
}

func (a *API) setPassword(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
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
	err := a.Factors.SetCredential(r.Context(), bearer, events.Password, password)
	if errors.Is(err, account.ErrGuessable) {
		return web.Findings{"password": guessablePassword}
	}
	return web.NoContent(w, err)
}

func (a *API) setTwoFactor(w http.ResponseWriter, r *http.Request, bearer token.Bearer) error {
	var form struct {
		Enabled *bool `json:"enabled"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	if form.Enabled == nil {
		return web.Findings{"enabled": web.Required}
	}
	return web.NoContent(w, a.Factors.SetTwoFactor(r.Context(), bearer, *form.Enabled))
}
