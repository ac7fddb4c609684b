package machines

import (
	"cmp"

	"pin.internal/identity/internal/commands/approvals"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

func spendingOf(c *web.Call, in spendApprovalInput) approvals.Spending {
	act, err := approvals.ReadDetails(in.AuthorizationDetails)
	if err != nil {
		c.Invalid["authorizationDetails"] = words.Key("staff.bad_details").With("why", err.Error())
	}
	return approvals.Spending{By: c.Client, Approval: in.ID, Act: act, Owner: *cmp.Or(in.UserID, new(in.ID.User())), Key: in.IdempotencyKey}
}

func (a *API) spendApproval(c *web.Call, in approvals.Spending) (wire.SpentApproval, error) {
	r, err := a.Approvals.Spend(c.Ctx, in)
	c.MarkReplay(r.Replayed)
	return wire.SpentApproval{
		ID: r.ID, UserID: r.ID.User(), ClientID: r.Client, AuthorizationDetails: []events.Act{r.Act.Value}, Assent: r.Assent, SpentAt: r.At,
	}, err
}
