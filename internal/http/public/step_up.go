package public

import (
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

// stepUp refuses unknown fields, since a caller who sends an amount must not believe that the proof is bound to it.
func (a *API) stepUp(c *web.Call, _ web.NoInput) (wire.Tokens, error) {
	bearer, by, err := a.AuthorizeAccount(c.R)
	if err == nil {
		err = a.AuthorizeWrite(c.Ctx, bearer)
	}
	if err != nil {
		return wire.Tokens{}, err
	}
	proof, err := web.Refined(stepUpRoute, anyProof).Input(c)
	if err != nil {
		return wire.Tokens{}, err
	}
	grant, err := a.Attempts.StepUp(c.Ctx, bearer, by, proof, a.Device(c.R))
	return tokensOf(grant), err
}

func anyProof(c *web.Call, in signInInput) commands.Proof {
	return proofsIn(in).Proof(c.Invalid, events.Passkey, events.TOTP, events.RecoveryCode, events.PinCode, events.Password, events.SMS)
}
