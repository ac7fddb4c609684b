package public

import (
	"net/http"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
)

const (
	maxPinCode  = 16
	maxCode     = 16
	maxReferrer = 64
)

var notOneMethod = web.Say(
	"Укажите ровно один способ: pinCode, password или signInConfirmationRequestId вместе с confirmationCode",
	"Give exactly one of pinCode, password, or signInConfirmationRequestId with confirmationCode",
)

type confirmForm struct {
	PhoneNumber      string      `json:"phoneNumber"`
	PinCode          secret.Text `json:"pinCode"`
	Password         secret.Text `json:"password"`
	RequestID        string      `json:"signInConfirmationRequestId"`
	ConfirmationCode secret.Text `json:"confirmationCode"`
	FirstName        string      `json:"firstName"`
	ReferrerURL      string      `json:"referrerUrl"`
}

func (a *api) confirmSignIn(w http.ResponseWriter, r *http.Request) error {
	var form confirmForm
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.Findings{}
	in := commands.SignIn{Phone: f.Phone(form.PhoneNumber, a.Country), Attempt: a.attempt(r, f)}
	in.Attempt.FirstName = f.Line("firstName", form.FirstName, web.MaxName)
	in.Attempt.Attribution.ReferrerURL = f.Line("referrerUrl", form.ReferrerURL, maxReferrer)
	form.chooseProof(&in, f)
	if err := f.Err(); err != nil {
		return err
	}
	grant, err := a.Commands.ConfirmSignIn(r.Context(), in)
	if err != nil {
		return err
	}
	return a.writeSignIn(w, r, grant)
}

func (form confirmForm) chooseProof(in *commands.SignIn, f web.Findings) {
	offered := 0
	if form.PinCode != "" {
		offered++
		in.Method, in.Proof = events.PinCode, readProof(f, "pinCode", web.NormaliseDigits(form.PinCode), maxPinCode)
	}
	if form.Password != "" {
		offered++
		in.Method, in.Proof = events.Password, readProof(f, "password", web.NormalisePassword(form.Password), web.MaxPassword)
	}
	if form.RequestID != "" || form.ConfirmationCode != "" {
		offered++
		in.Method, in.Proof = events.SMS, readProof(f, "confirmationCode", web.NormaliseDigits(form.ConfirmationCode), maxCode)
		f.Check(form.RequestID != "", "signInConfirmationRequestId", web.Required)
		f.GUID("signInConfirmationRequestId", form.RequestID, &in.RequestID)
	}
	f.Check(offered == 1, web.BodyField, notOneMethod)
}

func readProof(f web.Findings, field string, proof secret.Text, limit int) secret.Text {
	f.Check(proof != "", field, web.Required)
	f.MaxLength(field, proof.Reveal(), limit)
	return proof
}

// attempt reads what the headers say of a sign-in.
func (a *api) attempt(r *http.Request, f web.Findings) user.Attempt {
	f.Line("X-Device-Id", r.Header.Get("X-Device-Id"), web.MaxClientID)
	return user.Attempt{
		Platform: web.Platform(r), Device: a.Device(r),
		Attribution: events.Attribution{AnonymousID: f.Line("X-Anonymous-Id", r.Header.Get("X-Anonymous-Id"), web.MaxClientID)},
	}
}
