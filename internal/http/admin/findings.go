package admin

import (
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

// mayRead keeps the findings about staff for supervisors, and the others for those who search.
func mayRead(by commands.Admin, ofStaff bool) bool {
	if ofStaff {
		return by.May(staff.Supervise)
	}
	return by.May(staff.Search)
}

func (a *API) listFindings(c *web.Call, in filter) (page wire.Page[*wire.Finding], err error) {
	q := projections.FindingQuery{Filter: in.Filter, Rule: in.given.Rule, Status: in.given.Status}
	switch ofStaff, others := mayRead(c.Admin, true), mayRead(c.Admin, false); {
	case !ofStaff && !others:
		return page, fault.Forbidden
	case ofStaff != others:
		q.OfStaff = &ofStaff
	}
	return a.ReadModels.Findings(c.Ctx, q)
}

func (a *API) readFinding(c *web.Call, in readFindingInput) (*wire.Finding, error) {
	found, err := a.ReadModels.Finding(c.Ctx, in.FindingID)
	if err == nil && !mayRead(c.Admin, found.Staff != nil) {
		return nil, fault.Forbidden
	}
	return found, err
}

func (a *API) listFindingAccounts(c *web.Call, q findingAccounts) (wire.Page[wire.Match], error) {
	matches, err := a.ReadModels.FindingAccounts(c.Ctx, q.FindingID, q.after, q.Limit+1)
	return pageOfMatches(matches, q.Limit), err
}

type findingAccounts struct {
	listFindingAccountsInput
	after id.User
}

func findingAccountsOf(c *web.Call, in listFindingAccountsInput) findingAccounts {
	q := findingAccounts{listFindingAccountsInput: in}
	c.Invalid.OptionalGUID("cursor", in.Cursor, &q.after)
	return q
}

func (a *API) closeFinding(c *web.Call, in closeFindingInput) (*wire.Finding, error) {
	return a.Defences.CloseFinding(c.Ctx, changeOf(c, in.IdempotencyKey, in.Note), in.FindingID)
}
