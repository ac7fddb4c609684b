package admin

import (
	"cmp"
	"net/http"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

type userBody struct {
	web.Profile
	RegisteredAt time.Time  `json:"registeredAt"`
	LockoutUntil *time.Time `json:"lockoutUntil"`
	Erased       bool       `json:"erased"`
	Damaged      bool       `json:"damaged,omitempty"`
	Held         bool       `json:"held,omitempty"`
	// Former is set in the answer to a search for a number that the account has left.
	Former *formerBody `json:"former,omitempty"`
}

type formerBody struct {
	PhoneNumber string    `json:"phoneNumber"`
	LeftAt      time.Time `json:"leftAt"`
}

func userOf(p user.Profile, now time.Time) userBody {
	body := userBody{Profile: web.ProfileOf(p), RegisteredAt: p.RegisteredAt, Erased: p.Erased, Damaged: p.Damaged, Held: p.Held}
	if now.Before(p.LockedUntil) {
		body.LockoutUntil = &p.LockedUntil
	}
	return body
}

func (a *api) inviteUser(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := web.Findings{}
	change, number, err := a.readNumberChange(f, r, admin)
	if err := cmp.Or(err, f.Err()); err != nil {
		return err
	}
	changed, err := a.Commands.Invite(r.Context(), change, number)
	return writeChanged(w, changed, err)
}

func (a *api) readUser(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := web.Findings{}
	f.NoParameters(r)
	access := events.AdminAccessed{Operation: events.ReadUser, UserID: pathUser(f, r)}
	if err := f.Err(); err != nil {
		return err
	}
	return audited(r.Context(), a, w, admin, access, func() (userBody, error) {
		u, err := a.Commands.User(r.Context(), admin, access.UserID)
		if err != nil {
			return userBody{}, err
		}
		return userOf(u.Profile(), a.Now()), nil
	})
}

func (a *api) listUsers(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	q, err := readUserQuery(r)
	if err != nil {
		return err
	}
	_, mayNotExport := a.AuthorizeMachine(r, clients.UsersExport)
	return audited(r.Context(), a, w, admin, accessOf(r, events.ListUsers, id.User{}), func() (web.Page[userBody], error) {
		users, next, err := a.Commands.ListUsers(r.Context(), q)
		items := web.MapAll(users, func(u *user.User) userBody {
			p := u.Profile()
			if mayNotExport != nil { // or its pages would be an export
				p.Phone, p.Email = phone.Number(p.Phone.String()), user.MaskEmail(p.Email)
			}
			return userOf(p, a.Now())
		})
		return web.Page[userBody]{Items: items, NextCursor: next}, err
	})
}

func readUserQuery(r *http.Request) (q projections.UserQuery, err error) {
	f := web.Findings{}
	p := f.Parameters(r, "status", "from", "to", "cursor", "limit")
	q.Status, q.Limit = web.OneOf(f, "status", p["status"], events.Statuses), f.Limit(p["limit"])
	q.From, q.To = readPeriod(f, p)
	q.After, err = projections.ParseUserCursor(p["cursor"])
	f.Check(err == nil, "cursor", web.WrongFormat)
	return q, f.Err()
}

func (a *api) searchUsers(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	var form struct {
		PhoneNumber string `json:"phoneNumber"`
	}
	if err := web.DecodeStrictly(r, &form, "phoneNumber"); err != nil {
		return err
	}
	f := web.Findings{}
	f.NoParameters(r)
	number := f.Phone(form.PhoneNumber, a.Country)
	if err := f.Err(); err != nil {
		return err
	}
	var matches struct {
		web.Page[userBody]
		LacksFormer bool `json:"formerUnknown,omitzero"`
	}
	search := func(access *events.AdminAccessed) error {
		found, lacksFormer, err := a.Commands.FindUsers(r.Context(), admin, number)
		matches.LacksFormer, matches.Items = lacksFormer, web.MapAll(found, func(account commands.Found) userBody {
			body := userOf(account.Profile, a.Now())
			if account.Former != nil {
				body.Former = &formerBody{number.Canonical().E164(), account.Former.LeftAt}
			}
			return body
		})
		for i := len(found) - 1; i >= 0 && err == nil; i-- { // each account's audit shows that it was looked at
			if access.UserID = found[i].ID; i > 0 {
				err = a.Commands.Audited(r.Context(), admin, *access, func(*events.AdminAccessed) error { return nil })
			}
		}
		return err
	}
	if err := a.Commands.Audited(r.Context(), admin, events.AdminAccessed{Operation: events.SearchUsers}, search); err != nil {
		return err
	}
	return web.OK(w, matches)
}
