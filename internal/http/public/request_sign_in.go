package public

import (
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

func (a *API) requestSignIn(c *web.Call, in signInInput) (wire.Ticket, error) {
	ticket, err := a.CodeRequests.RequestSignIn(c.Ctx, visitorOf(c, in), a.Language(c.R))
	return web.TicketOf(ticket), err
}
