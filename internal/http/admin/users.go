package admin

import (
	"cmp"
	"net/http"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

func (a *API) inviteUser(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	change, number, err := a.readNumberChange(f, r, by)
	if err := cmp.Or(err, f.Err()); err != nil {
		return err
	}
	changed, err := a.Changes.Invite(r.Context(), change, number)
	return writeChanged(w, changed, err)
}

func (a *API) readUser(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	f.NoParameters(r)
	access := events.AdminAccessed{Operation: events.ReadUser, UserID: pathUser(f, r)}
	if err := f.Err(); err != nil {
		return err
	}
	return audited(r.Context(), a, w, by, access, func() (wire.User, error) {
		u, err := a.Directory.User(r.Context(), by, access.UserID)
		if err != nil {
			return wire.User{}, err
		}
		return wire.UserOf(u.Profile(), a.Now()), nil
	})
}

func (a *API) listUsers(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	q, err := readUserQuery(r)
	if err != nil {
		return err
	}
	_, mayNotExport := a.AuthorizeMachine(r, clients.UsersExport)
	return audited(r.Context(), a, w, by, accessOf(r, events.ListUsers, id.User{}), func() (wire.Page[wire.User], error) {
		users, next, err := a.Directory.List(r.Context(), q)
		items := web.MapAll(users, func(u *user.User) wire.User {
			if mayNotExport != nil {
				return wire.UserOf(u.Profile().Masked(), a.Now())
			}
			return wire.UserOf(u.Profile(), a.Now())
		})
		return wire.Page[wire.User]{Items: items, NextCursor: next}, err
	})
}

func readUserQuery(r *http.Request) (q projections.UserQuery, err error) {
	f := web.FieldErrors{}
	p := f.Parameters(r, "status", "from", "to", "cursor", "limit")
	q.Status, q.Limit = web.OneOf(f, "status", p["status"], events.Statuses), f.Limit(p["limit"])
	q.From, q.To = readPeriod(f, p)
	q.After, err = projections.ParseUserCursor(p["cursor"])
	f.Check(err == nil, "cursor", web.WrongFormat)
	return q, f.Err()
}

func (a *API) searchUsers(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		PhoneNumber string `json:"phoneNumber"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	number := f.Phone(form.PhoneNumber, a.Country)
	if err := f.Err(); err != nil {
		return err
	}
	var matches wire.Page[wire.User]
	search := func(access *events.AdminAccessed) error {
		found, lacksFormer, err := a.Directory.Find(r.Context(), by, number)
		matches.FormerUnknown, matches.Items = lacksFormer, web.MapAll(found, func(account admin.Found) wire.User {
			body := wire.UserOf(account.Profile, a.Now())
			if account.Former != nil {
				body.Former = &wire.Former{PhoneNumber: number.Canonical().E164(), LeftAt: account.Former.LeftAt}
			}
			return body
		})
		for i := len(found) - 1; i >= 0 && err == nil; i-- { // each account's audit shows that it was looked at
			if access.UserID = found[i].ID; i > 0 {
				err = a.Audit.Note(r.Context(), by, *access)
			}
		}
		return err
	}
	if err := a.Audit.Read(r.Context(), by, events.AdminAccessed{Operation: events.SearchUsers}, search); err != nil {
		return err
	}
	return web.OK(w, matches)
}
