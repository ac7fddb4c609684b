package account

import (
	"encoding/json"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

func (a *API) listApprovals(c *web.Call, _ web.NoInput) (list wire.List[wire.Approval], _ error) {
	u, now, err := a.Owners.Account(c.Ctx, c.Bearer)
	if err != nil {
		return list, err
	}
	waiting, err := a.Approvals.Waiting(c.Ctx, u, c.Bearer.Session, now)
	list.Items = web.MapAll(waiting, func(one user.Approval) wire.Approval {
		shown := wire.Approval{
			ID: one.ID, ClientID: one.Client, ClientName: one.ClientName, AuthorizationDetails: one.Details[:],
			BindingMessage: one.BindingMessage, AskedAt: one.AskedAt, ExpiresAt: one.ExpiresAt, Statement: one.Text(),
			Methods: web.NeverNull(u.ApprovalMethods(one, now)),
		}
		if options := a.Passkeys.Site.ApprovalOptions(u, one, now); options != nil {
			shown.PasskeyOptions, _ = json.Marshal(options) // it holds only text and numbers
		}
		return shown
	})
	return list, err
}

type answer struct {
	approval id.Approval
	proof    commands.Proof
}

func answerOf(c *web.Call, in giveApprovalInput) answer {
	form := web.ProofForm{PinCode: in.PinCode, Password: in.Password, TOTPCode: in.TOTPCode, Credential: in.Credential}
	return answer{in.ID, form.Proof(c.Invalid, events.Passkey, events.TOTP, events.PinCode, events.Password)}
}

func (a *API) giveApproval(c *web.Call, in answer) (web.Done, error) {
	return web.Done{}, a.Attempts.Approve(c.Ctx, c.Bearer, in.approval, in.proof, a.Device(c.R))
}

func (a *API) declineApproval(c *web.Call, in declineApprovalInput) (web.Done, error) {
	return web.Done{}, a.Owners.Decline(c.Ctx, c.Bearer, in.ID, in.Unasked == "true")
}
