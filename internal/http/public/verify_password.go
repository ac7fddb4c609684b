package public

import (
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

func (a *API) verifyPassword(c *web.Call, in attempt) (web.Written, error) {
	grant, ticket, err := a.Attempts.VerifyPassword(c.Ctx, in.SignIn, a.Language(c.R))
	if ticket != nil {
		return web.Written{}, web.OK(c.W, wire.SecondFactor{TwoFactorRequired: true, Ticket: web.TicketOf(*ticket)})
	}
	tokens, err := a.handOver(c, grant, err)
	if err != nil {
		return web.Written{}, err
	}
	return web.Written{}, web.OK(c.W, tokens)
}
