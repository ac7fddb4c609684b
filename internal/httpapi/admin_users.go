package httpapi

import (
	"context"
	"net/http"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/user"
)

type userBody struct {
	profileBody
	RegisteredAt time.Time  `json:"registeredAt"`
	LockoutUntil *time.Time `json:"lockoutUntil"`
	Erased       bool       `json:"erased"`
}

func userOf(p user.Profile, now time.Time) userBody {
	body := userBody{profileBody: profileOf(p), RegisteredAt: p.RegisteredAt, Erased: p.Erased}
	if now.Before(p.LockedUntil) {
		body.LockoutUntil = &p.LockedUntil
	}
	return body
}

func (a *API) inviteUser(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	var form struct {
		PhoneNumber string `json:"phoneNumber"`
		Reason      string `json:"reason"`
	}
	if err := decodeStrictly(r, &form, "phoneNumber", "reason"); err != nil {
		return err
	}
	f := findings{}
	f.noParameters(r)
	change, number := f.change(r, admin, form.Reason), f.phone(form.PhoneNumber)
	if err := f.err(); err != nil {
		return err
	}
	changed, err := a.Commands.Invite(r.Context(), change, number)
	return writeChanged(w, changed, err)
}

func (a *API) readUser(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := findings{}
	f.noParameters(r)
	access := events.AdminAccessed{Operation: events.ReadUser, UserID: f.pathUser(r)}
	if err := f.err(); err != nil {
		return err
	}
	return audited(r.Context(), a, w, admin, access, func() (userBody, error) {
		profile, err := a.Commands.User(r.Context(), access.UserID)
		return userOf(profile, a.Now()), err
	})
}

func (a *API) searchUsers(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	var form struct {
		PhoneNumber string `json:"phoneNumber"`
	}
	if err := decodeStrictly(r, &form, "phoneNumber"); err != nil {
		return err
	}
	f := findings{}
	f.noParameters(r)
	number := f.phone(form.PhoneNumber)
	if err := f.err(); err != nil {
		return err
	}
	matches := page[userBody]{Items: []userBody{}}
	search := func(access *events.AdminAccessed) error {
		profile, found, err := a.Commands.FindUser(r.Context(), number)
		if found {
			access.UserID, matches.Items = profile.ID, append(matches.Items, userOf(profile, a.Now()))
		}
		return err
	}
	if err := a.Commands.Audited(r.Context(), admin, events.AdminAccessed{Operation: events.SearchUsers}, search); err != nil {
		return err
	}
	return ok(w, matches)
}

type accountCommand func(context.Context, commands.Change) (commands.Changed, error)

// changeAccount serves a change that takes nothing but a reason.
func changeAccount(command accountCommand, knownParameters ...string) adminHandler {
	return func(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
		var form struct {
			Reason string `json:"reason"`
		}
		if err := decodeStrictly(r, &form, "reason"); err != nil {
			return err
		}
		f := findings{}
		f.parameters(r, knownParameters...)
		change := f.change(r, admin, form.Reason)
		change.User = f.pathUser(r)
		if err := f.err(); err != nil {
			return err
		}
		changed, err := command(r.Context(), change)
		return writeChanged(w, changed, err)
	}
}

func (a *API) deleteUser(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f, command := findings{}, a.Commands.Archive
	if oneOf(f, "mode", f.parameters(r, "mode")["mode"], []string{"archive", "erase"}) == "erase" {
		command = a.Commands.Erase
	}
	if err := f.err(); err != nil {
		return err
	}
	return changeAccount(command, "mode")(w, r, admin)
}
