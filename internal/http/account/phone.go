package account

import (
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

func (a *API) requestMove(c *web.Call, in requestPhoneChangeInput) (wire.Ticket, error) {
	ticket, err := a.Moves.Request(c.Ctx, c.Bearer, in.PhoneNumber, a.Language(c.R), "")
	return web.TicketOf(ticket), err
}

func codeOf(c *web.Call, in confirmPhoneChangeInput) commands.Proof {
	return web.ProofForm{RequestID: in.SignInConfirmationRequestID, ConfirmationCode: in.ConfirmationCode}.Proof(c.Invalid, events.SMS)
}

func (a *API) confirmMove(c *web.Call, code commands.Proof) (wire.Profile, error) {
	profile, err := a.Moves.Confirm(c.Ctx, c.Bearer, code)
	return wire.ProfileOf(profile), err
}
