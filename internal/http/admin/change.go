package admin

import (
	"errors"
	"slices"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

var (
	inFuture       = words.Key("staff.in_future")
	errHoldTooLate = web.Explained{Code: fault.UserNotFound, Detail: words.Key("staff.hold_too_late")}
)

// actionRoutes serves admin.Actions. Two actions may share a route.
func (a *API) actionRoutes() (routes []web.Route) {
	byRoute := map[wire.Route][]admin.Action{}
	for _, action := range admin.Actions {
		byRoute[action.Route] = append(byRoute[action.Route], action)
	}
	for route, actions := range byRoute {
		routes = append(routes, serve(a, web.Refined(routesOfChange[route], checkChange), powerFor(actions), a.change(route)))
	}
	return routes
}

// powerFor opens a route to one member of staff only if each of its actions allows that, with the same power.
func powerFor(actions []admin.Action) staff.Power {
	power := actions[0].Alone
	if slices.ContainsFunc(actions, func(a admin.Action) bool { return a.Alone != power }) {
		power = noStaff
	}
	if power == noStaff && slices.ContainsFunc(actions, func(a admin.Action) bool { return a.Request != "" }) {
		return twoPeople
	}
	return power
}

func checkChange(c *web.Call, in wire.Change) admin.Change {
	checkReason(c, "reason", in.Reason)
	c.Invalid.Check(in.UndoSince == nil || !in.UndoSince.After(c.Now()), "undoSince", inFuture)
	return admin.Change{Change: in, Admin: c.Admin}
}

// checkReason demands one of staff, and not of a machine client.
func checkReason(c *web.Call, field, reason string) {
	if c.Admin.Desk != nil {
		c.Invalid.Require(field, reason)
	}
}

func (a *API) change(route wire.Route) func(*web.Call, admin.Change) (wire.Changed, error) {
	return func(c *web.Call, in admin.Change) (wire.Changed, error) {
		if in.UndoSince != nil {
			c.Allow(admin.UndoTime)
		}
		changed, err := a.Changes.Do(c.Ctx, admin.ActionOn(route, in.Change), in)
		if route == wire.HoldUserRoute && errors.Is(err, fault.UserNotFound) {
			err = errHoldTooLate
		}
		return answerOf(c, changed, err)
	}
}

func (a *API) inviteUser(c *web.Call, in admin.Change) (wire.Changed, error) {
	changed, err := a.Changes.Invite(c.Ctx, in)
	return answerOf(c, changed, err)
}

func answerOf(c *web.Call, changed admin.Changed, err error) (wire.Changed, error) {
	c.MarkReplay(changed.Replayed && err == nil)
	return wire.Changed{
		UserID: changed.User, Status: changed.Status, RevokedSessionsCount: len(changed.RevokedSessionIDs),
		RevokedSessionIDs: web.NeverNull(changed.RevokedSessionIDs), ActiveSuccessorID: changed.ActiveSuccessorID,
		Undone: changed.Undone,
	}, err
}

// changeOf is for a change that is no account's.
func changeOf(c *web.Call, key id.IdempotencyKey, reason string) admin.Change {
	return admin.Change{Admin: c.Admin, Change: wire.Change{IdempotencyKey: key, Reason: reason}}
}
