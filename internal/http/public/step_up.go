package public

import (
	"net/http"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
)

func (a *API) stepUp(w http.ResponseWriter, r *http.Request) error {
	bearer, reach, err := a.AuthorizeAccount(w, r)
	if err != nil {
		return err
	}
	if err := a.AuthorizeWrite(r.Context(), bearer); err != nil {
		return err
	}
	var form web.ProofForm
	// A caller who sends an amount must not believe that the proof is bound to it.
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	proof := form.Proof(f, events.Passkey, events.TOTP, events.RecoveryCode, events.PinCode, events.Password, events.SMS)
	if err := f.Err(); err != nil {
		return err
	}
	grant, err := a.Attempts.StepUp(r.Context(), bearer, reach, proof, a.Device(r))
	if err != nil {
		return err
	}
	return web.OK(w, grantBody{AccessToken: accessTokenOf(grant)})
}
