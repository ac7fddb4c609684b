package public

import (
	"net/http"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
)

func (a *API) passkeyOptions(w http.ResponseWriter, _ *http.Request) error {
	options, err := a.Attempts.Proofs.PasskeyRequestOptions()
	if err != nil {
		return err
	}
	return web.OK(w, options)
}

func (a *API) signInByPasskey(w http.ResponseWriter, r *http.Request) error {
	var form struct {
		visitorForm
		web.ProofForm
	}
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	in := a.signIn(r, f, form.visitorForm, form.Proof(f, events.Passkey))
	if err := f.Err(); err != nil {
		return err
	}
	grant, err := a.Attempts.SignInByPasskey(r.Context(), in)
	return a.writeSignIn(w, r, grant, err)
}
