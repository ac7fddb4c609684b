package httpapi

import (
	"net/http"

	"golang.org/x/text/unicode/norm"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
)

const (
	maxPinCode  = 16
	maxPassword = 128
	maxCode     = 16
	maxName     = 128
	maxReferrer = 64
)

var notOneMethod = text{
	"Укажите ровно один способ: pinCode, password или signInConfirmationRequestId вместе с confirmationCode",
	"Give exactly one of pinCode, password, or signInConfirmationRequestId with confirmationCode",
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
	in := commands.SignIn{Phone: f.phone(form.PhoneNumber), Attempt: a.attempt(r, f)}
	in.Attempt.FirstName = f.line("firstName", form.FirstName, maxName)
	in.Attempt.Attribution.ReferrerURL = f.line("referrerUrl", form.ReferrerURL, maxReferrer)
	form.chooseProof(&in, f)
	if err := f.err(); err != nil {
		return err
	}
	grant, err := a.Commands.ConfirmSignIn(r.Context(), in)
	if err != nil {
		return err
	}
	return a.writeSignIn(w, r, grant)
}

func (form confirmForm) chooseProof(in *commands.SignIn, f findings) {
	offered := 0
	if form.PinCode != "" {
		offered++
		in.Method, in.Proof = events.PinCode, f.proof("pinCode", form.PinCode, maxPinCode)
	}
	if form.Password != "" {
		offered++
		in.Method, in.Proof = events.Password, f.proof("password", normalised(form.Password), maxPassword)
	}
	if form.RequestID != "" || form.ConfirmationCode != "" {
		offered++
		in.Method, in.Proof = events.SMS, f.proof("confirmationCode", form.ConfirmationCode, maxCode)
		f.check(form.RequestID != "", "signInConfirmationRequestId", required)
		f.guid("signInConfirmationRequestId", form.RequestID, &in.RequestID)
	}
	f.check(offered == 1, bodyField, notOneMethod)
}

func (f findings) proof(field string, proof secret.Text, limit int) secret.Text {
	f.check(proof != "", field, required)
	f.maxLength(field, proof.Reveal(), limit)
	return proof
}

// normalised makes a password the same whichever keyboard composed its letters.
func normalised(password secret.Text) secret.Text {
	return secret.Text(norm.NFC.String(password.Reveal()))
}
