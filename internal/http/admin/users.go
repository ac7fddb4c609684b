package admin

import (
	"cmp"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

func (a *API) readUser(c *web.Call, in readUserInput) (wire.User, error) {
	u, err := a.Directory.User(c.Ctx, c.Admin, in.UserID)
	if err != nil {
		return wire.User{}, err
	}
	return wire.UserOf(u.Profile(), a.Now()), nil
}

func userQueryOf(c *web.Call, in userListInput) projections.UserQuery {
	checkPeriod(c, in.From, in.To)
	after, err := projections.ParseUserCursor(in.Cursor)
	c.Invalid.Check(err == nil, "cursor", web.WrongFormat)
	return projections.UserQuery{Status: in.Status, From: in.From, To: in.To, After: after, Limit: in.Limit}
}

func (a *API) listUsers(c *web.Call, q projections.UserQuery) (wire.Page[wire.User], error) {
	mayExport := a.AlsoHolds(c.R, clients.UsersExport)
	users, next, err := a.Directory.List(c.Ctx, q)
	items := web.MapAll(users, func(u *user.User) wire.User {
		if !mayExport {
			return wire.UserOf(u.Profile().Masked(), a.Now())
		}
		return wire.UserOf(u.Profile(), a.Now())
	})
	return wire.Page[wire.User]{Items: items, NextCursor: next}, err
}

func (a *API) searchUsers(c *web.Call, in searchUsersInput) (wire.Page[wire.User], error) {
	found, lacksFormer, err := a.Directory.Find(c.Ctx, c.Admin, in.PhoneNumber)
	for i := len(found) - 1; i >= 0 && err == nil; i-- { // each account's audit shows that it was looked at
		if c.Access.UserID = found[i].ID; i > 0 {
			err = a.Audit.Note(c.Ctx, c.Admin, c.Access)
		}
	}
	return wire.Page[wire.User]{FormerUnknown: lacksFormer, Items: web.MapAll(found, func(account admin.Found) wire.User {
		body := wire.UserOf(account.Profile, a.Now())
		if account.Former != nil {
			body.Former = &wire.Former{PhoneNumber: in.PhoneNumber.Canonical().E164(), LeftAt: account.Former.LeftAt}
		}
		return body
	})}, err
}

func (a *API) readCaller(c *web.Call, in readCallerInput) (wire.Caller, error) {
	waiting := c.Allow(in.Wait)
	return a.Directory.Caller(c.Ctx, waiting, c.Admin, in.UserID, cmp.Or(in.While, wire.CallerWaiting))
}
