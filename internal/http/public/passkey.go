package public

import (
	"github.com/go-webauthn/webauthn/protocol"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

func (a *API) passkeyOptions(*web.Call, web.NoInput) (*protocol.CredentialAssertion, error) {
	return a.Attempts.Proofs.PasskeyRequestOptions()
}

func (a *API) signInByPasskey(c *web.Call, in attempt) (wire.Tokens, error) {
	grant, err := a.Attempts.SignInByPasskey(c.Ctx, in.SignIn)
	return a.handOver(c, grant, err)
}
