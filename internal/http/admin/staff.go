package admin

import (
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/wire"
)

func (a *API) makeLink(c *web.Call, _ web.NoInput) (wire.Link, error) {
	machine, err := a.Tokens.VerifyMachine(c.Ctx, web.AccessToken(c.R))
	if a.HasProvider || err != nil {
		return wire.Link{Path: "/console"}, err
	}
	ticket, err := a.Staff.Invite(c.Ctx, staff.Session{
		Person: c.Admin.Person, Powers: staff.PowersOfClient(clients.ParseScopes(machine.Scope)), ClientID: c.Admin.ClientID,
		SecretID: machine.SecretID,
	})
	return wire.Link{Path: "/console/enter#" + ticket.Reveal(), OneTime: true}, err
}

// ownSession counts the seconds too, since a browser's clock may be wrong.
type ownSession struct {
	*staff.Session
	ExpiresIn int `json:"expiresIn"`
}

func (a *API) showOwnSession(c *web.Call, _ web.NoInput) (ownSession, error) {
	c.Admin.Desk.SecretID = ""
	return ownSession{c.Admin.Desk, web.WholeSeconds(c.Admin.Desk.ExpiresAt.Sub(a.Now()))}, nil
}

func (a *API) searchStaff(c *web.Call, in searchStaffInput) (wire.Page[events.Person], error) {
	return onePage(a.ReadModels.StaffNamed(c.Ctx, in.Name))
}

func (a *API) listStaffSessions(c *web.Call, _ web.NoInput) (wire.Page[staff.Session], error) {
	return onePage(a.Staff.List(c.Ctx))
}

// checkEnding asks for a reason only if the session is someone else's.
func checkEnding(c *web.Call, in endStaffSessionInput) endStaffSessionInput {
	if c.Admin.Desk == nil || c.Admin.Desk.ID != in.SessionID {
		checkReason(c, "reason", in.Reason)
	}
	return in
}

func (a *API) endStaffSession(c *web.Call, in endStaffSessionInput) (web.Done, error) {
	c.Allow(replayTime)
	return web.Done{}, a.Requests.EndStaffSession(c.Ctx, c.Admin, in.SessionID, in.Reason)
}
