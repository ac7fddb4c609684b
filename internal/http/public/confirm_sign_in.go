package public

import (
	"net/http"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/user"
)

func (a *API) confirmSignIn(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		visitorForm
		web.ProofForm
		PhoneNumber string `json:"phoneNumber"`
		FirstName   string `json:"firstName"`
		ReferrerURL string `json:"referrerUrl"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	in := a.signIn(r, f, form.visitorForm, form.Proof(f, events.PinCode, events.Password, events.SMS))
	in.Attempt.Phone = f.Phone(form.PhoneNumber, a.Country)
	in.Attempt.FirstName = f.Line("firstName", form.FirstName, user.MaxName)
	in.Attempt.Attribution.ReferrerURL = f.Line("referrerUrl", form.ReferrerURL, user.MaxReferrer)
	if err := f.Err(); err != nil {
		return err
	}
	grant, err := a.Attempts.ConfirmSignIn(r.Context(), in)
	return a.writeSignIn(w, r, grant, err)
}

func (a *API) confirmSecondFactor(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		visitorForm
		web.ProofForm
		Token secret.Text `json:"secondFactorToken"`
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.Check(form.Token != "", "secondFactorToken", web.Required)
	in := a.signIn(r, f, form.visitorForm, form.Proof(f, events.TOTP, events.RecoveryCode))
	if err := f.Err(); err != nil {
		return err
	}
	grant, err := a.Attempts.ConfirmSecondFactor(r.Context(), form.Token, in)
	return a.writeSignIn(w, r, grant, err)
}

// signIn reads what the headers say of a sign-in.
func (a *API) signIn(r *http.Request, f web.FieldErrors, form visitorForm, proof commands.Proof) signin.SignIn {
	f.Line("X-Device-Id", r.Header.Get("X-Device-Id"), web.MaxClientID)
	in := signin.SignIn{Visitor: a.visitor(r, form), Proof: proof}
	in.Attempt.Attribution.AnonymousID = f.Line("X-Anonymous-Id", r.Header.Get("X-Anonymous-Id"), web.MaxClientID)
	return in
}
