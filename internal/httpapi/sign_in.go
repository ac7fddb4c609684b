package httpapi

import (
	"errors"
	"net/http"
	"time"

	"golang.org/x/text/unicode/norm"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/secret"
	"pin.internal/identity/internal/sms"
	"pin.internal/identity/internal/user"
)

const (
	maxPinCode  = 16
	maxPassword = 128
	maxName     = 128
)

var notOneMethod = text{
	"Укажите ровно один способ: pinCode, password или signInConfirmationRequestId вместе с confirmationCode",
	"Give exactly one of pinCode, password, or signInConfirmationRequestId with confirmationCode",
}

type ticketBody struct {
	RequestID id.CodeRequest `json:"signInConfirmationRequestId"`
	ExpiresAt time.Time      `json:"expiresAt"`
	ResendAt  time.Time      `json:"resendAt"`
}

func (a *API) requestSignIn(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		PhoneNumber string `json:"phoneNumber"`
	}
	if err := decode(r, &form); err != nil {
		return err
	}
	f := findings{}
	number := f.phone(form.PhoneNumber)
	if err := f.err(); err != nil {
		return err
	}
	ticket, err := a.Commands.RequestSignIn(r.Context(), number, a.device(r))
	if err != nil {
		return explainCountry(err)
	}
	return ok(w, ticketBody(ticket))
}

func explainCountry(err error) error {
	if errors.Is(err, sms.ErrCountry) {
		return findings{"phoneNumber": text{"Мы не отправляем СМС в эту страну", "Codes are not sent to this country"}}
	}
	return err
}

func (a *API) verifyPassword(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		PhoneNumber string      `json:"phoneNumber"`
		Password    secret.Text `json:"password"`
	}
	if err := decode(r, &form); err != nil {
		return err
	}
	f := findings{}
	in := a.signIn(r, confirmForm{PhoneNumber: form.PhoneNumber, Password: form.Password}, f)
	delete(f, bodyField) // there is no choice of methods here
	f.check(form.Password != "", "password", required)
	if err := f.err(); err != nil {
		return err
	}
	grant, ticket, err := a.Commands.VerifyPassword(r.Context(), in)
	switch {
	case err != nil:
		return explainCountry(err)
	case ticket == nil:
		return a.writeSignIn(w, r, grant)
	}
	return ok(w, struct {
		TwoFactorRequired bool `json:"twoFactorRequired"`
		ticketBody
	}{true, ticketBody(*ticket)})
}

type confirmForm struct {
	PhoneNumber      string      `json:"phoneNumber"`
	PinCode          secret.Text `json:"pinCode"`
	Password         secret.Text `json:"password"`
	RequestID        string      `json:"signInConfirmationRequestId"`
	ConfirmationCode secret.Text `json:"confirmationCode"`
	FirstName        string      `json:"firstName"`
	ReferrerURL      string      `json:"referrerUrl"`
}

func (a *API) confirmSignIn(w http.ResponseWriter, r *http.Request) error {
	var form confirmForm
	if err := decode(r, &form); err != nil {
		return err
	}
	f := findings{}
	in := a.signIn(r, form, f)
	if err := f.err(); err != nil {
		return err
	}
	grant, err := a.Commands.ConfirmSignIn(r.Context(), in)
	if err != nil {
		return err
	}
	return a.writeSignIn(w, r, grant)
}

func (a *API) signIn(r *http.Request, form confirmForm, f findings) commands.SignIn {
	in := commands.SignIn{Phone: f.phone(form.PhoneNumber), Attempt: user.Attempt{
		Platform:  platform(r),
		Device:    a.device(r),
		FirstName: f.line("firstName", form.FirstName, maxName),
		Attribution: events.Attribution{
			AnonymousID: f.line("X-Anonymous-Id", r.Header.Get("X-Anonymous-Id"), maxClientID),
			ReferrerURL: f.line("referrerUrl", form.ReferrerURL, 64),
		},
	}}
	f.line("X-Device-Id", r.Header.Get("X-Device-Id"), maxClientID)

	methods := 0
	offer := func(method events.Method, field string, proof secret.Text, limit int) {
		methods++
		in.Method, in.Proof = method, proof
		f.check(proof != "", field, required)
		f.maxLength(field, proof.Reveal(), limit)
	}
	if form.PinCode != "" {
		offer(events.PinCode, "pinCode", form.PinCode, maxPinCode)
	}
	if form.Password != "" {
		offer(events.Password, "password", normalised(form.Password), maxPassword)
	}
	if form.RequestID != "" || form.ConfirmationCode != "" {
		offer(events.SMS, "confirmationCode", form.ConfirmationCode, 16)
		f.check(form.RequestID != "", "signInConfirmationRequestId", required)
		f.guid("signInConfirmationRequestId", form.RequestID, &in.RequestID)
	}
	f.check(methods == 1, bodyField, notOneMethod)
	return in
}

// normalised makes a password the same whichever keyboard composed its letters.
func normalised(password secret.Text) secret.Text {
	return secret.Text(norm.NFC.String(password.Reveal()))
}

type grantBody struct {
	AccessToken  accessTokenBody `json:"accessToken"`
	NextAction   user.NextAction `json:"nextAction,omitempty"`
	RefreshToken string          `json:"refreshToken,omitempty"`
}

type accessTokenBody struct {
	Token          string    `json:"token"`
	Type           string    `json:"type"`
	NotBefore      time.Time `json:"notBefore"`
	ExpirationDate time.Time `json:"expirationDate"`
}

func accessTokenOf(g commands.Grant) accessTokenBody {
	return accessTokenBody{g.Access.Token.Reveal(), "JwtToken", g.Access.NotBefore, g.Access.ExpiresAt}
}

// writeSignIn shows the refresh token to native apps only, keeping it from a page's scripts.
func (a *API) writeSignIn(w http.ResponseWriter, r *http.Request, grant commands.Grant) error {
	a.setRefreshCookie(w, grant.Refresh, grant.RefreshLife)
	body := grantBody{AccessToken: accessTokenOf(grant), NextAction: grant.NextAction}
	if p := platform(r); p == events.IOS || p == events.Android {
		body.RefreshToken = grant.Refresh.Reveal()
	}
	return ok(w, body)
}
