package admin

import (
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/wire"
)

// These stand in for a power in the table of routes.
const (
	noStaff staff.Power = ""
	// anyStaff leaves it to the handler.
	anyStaff staff.Power = "signed-in"
	// twoPeople is a power that nobody has, so staff must make a request instead.
	twoPeople staff.Power = "two-people"
)

// serve opens a route to the clients with its scope, and to the staff with a power.
func serve[In, Out any](a *API, op web.Operation[In], power staff.Power, handle func(*web.Call, In) (Out, error)) web.Route {
	route := web.Handle(a.Server, op, func(c *web.Call, serve func() error) (err error) {
		if isStaff(c) {
			err = a.admitStaff(c, power, op.Route)
		} else {
			err = a.admitClient(c, clients.Scope(op.Scope))
		}
		if err != nil {
			return err
		}
		return serve()
	}, handle)
	route.Urgent = true
	return route
}

func isStaff(c *web.Call) bool { return staff.IsToken(web.AccessToken(c.R)) }

// admitClient takes the client's word for who acts.
func (a *API) admitClient(c *web.Call, scope clients.Scope) error {
	client, err := a.AuthorizeMachine(c.R, scope)
	if err != nil {
		return err
	}
	c.Admin.ClientID = client.ID
	c.Invalid.RequiredGUID("X-Admin-User-Id", c.R.Header.Get("X-Admin-User-Id"), &c.Admin.ID)
	return c.Invalid.Err()
}

// admitStaff puts on record what someone tried beyond their roles.
func (a *API) admitStaff(c *web.Call, power staff.Power, route wire.Route) error {
	session, err := a.Staff.Find(c.Ctx, web.AccessToken(c.R))
	if c.Admin = commands.AtDesk(session); err != nil || power == anyStaff || session.Has(power) {
		return err
	}
	refusal := fault.Forbidden
	if power == twoPeople {
		refusal = fault.ApprovalRequired
	}
	tried := accessOf(c, events.CallRoute)
	tried.Parameters = events.Parameters{"route": route.Method + " " + route.AdminPath()}
	return a.Audit.Record(c.Ctx, c.Admin, tried, refusal)
}
