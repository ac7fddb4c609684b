package public

import (
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/commands/signin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

// attempt is a sign-in, with the token of its first factor if it is the second.
type attempt struct {
	signin.SignIn
	firstFactor secret.Text
}

// signInBy reads the headers of a sign-in, and one proof of the kinds that the route takes.
func signInBy(op web.Operation[signInInput], methods ...events.Method) web.Operation[attempt] {
	return web.Refined(op, func(c *web.Call, in signInInput) attempt {
		c.Invalid.Line("X-Device-Id", c.R.Header.Get("X-Device-Id"), web.MaxClientID)
		signIn := signin.SignIn{Visitor: visitorOf(c, in), Proof: proofsIn(in).Proof(c.Invalid, methods...)}
		signIn.Attempt.FirstName, signIn.Attempt.Attribution.ReferrerURL = in.FirstName, in.ReferrerURL
		signIn.Attempt.Attribution.AnonymousID = c.Invalid.Line("X-Anonymous-Id", c.R.Header.Get("X-Anonymous-Id"), web.MaxClientID)
		return attempt{signIn, in.SecondFactorToken}
	})
}

func proofsIn(in signInInput) web.ProofForm {
	return web.ProofForm{
		PinCode: in.PinCode, Password: in.Password, RequestID: in.SignInConfirmationRequestID, ConfirmationCode: in.ConfirmationCode,
		TOTPCode: in.TOTPCode, RecoveryCode: in.RecoveryCode, Credential: in.Credential,
	}
}

func (a *API) confirmSignIn(c *web.Call, in attempt) (wire.Tokens, error) {
	grant, err := a.Attempts.ConfirmSignIn(c.Ctx, in.SignIn)
	return a.handOver(c, grant, err)
}

func (a *API) confirmSecondFactor(c *web.Call, in attempt) (wire.Tokens, error) {
	grant, err := a.Attempts.ConfirmSecondFactor(c.Ctx, in.firstFactor, in.SignIn)
	return a.handOver(c, grant, err)
}
