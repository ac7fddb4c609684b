package admin

import (
	"net/http"
	"strings"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

func (a *API) makeLink(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	return audited(r.Context(), a, w, by, events.AdminAccessed{Operation: events.LinkConsole}, func() (wire.Link, error) {
		machine, err := a.Tokens.VerifyMachine(r.Context(), web.BearerToken(r))
		if a.HasProvider || err != nil {
			return wire.Link{Path: "/console"}, err
		}
		ticket, err := a.Staff.Invite(r.Context(), staff.Session{
			Person: by.Person, Powers: staff.PowersOfClient(clients.ParseScopes(machine.Scope)), ClientID: by.ClientID,
			SecretID: machine.SecretID,
		})
		return wire.Link{Path: "/console/enter#" + ticket.Reveal(), OneTime: true}, err
	})
}

// showOwnSession counts the seconds too, since a browser's clock may be wrong.
func (a *API) showOwnSession(w http.ResponseWriter, _ *http.Request, by commands.Admin) error {
	by.Desk.SecretID = ""
	return web.OK(w, struct {
		*staff.Session
		ExpiresIn int `json:"expiresIn"`
	}{by.Desk, web.WholeSeconds(by.Desk.ExpiresAt.Sub(a.Now()))})
}

func (a *API) searchStaff(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		Name string `json:"name"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	name := f.Line("name", form.Name, 128)
	if f.Check(name != "", "name", web.Required); f.Err() != nil {
		return f
	}
	return audited(r.Context(), a, w, by, events.AdminAccessed{Operation: events.FindStaff}, func() (wire.Page[events.Person], error) {
		found, err := a.ReadModels.StaffNamed(r.Context(), name)
		return wire.Page[events.Person]{Items: found}, err
	})
}

func (a *API) listStaffSessions(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	return audited(r.Context(), a, w, by, events.AdminAccessed{Operation: events.ListStaff}, func() (wire.Page[staff.Session], error) {
		sessions, err := a.Staff.List(r.Context())
		return wire.Page[staff.Session]{Items: sessions}, err
	})
}

func (a *API) endStaffSession(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var (
		form struct {
			Reason string `json:"reason"`
		}
		session id.StaffSession
	)
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.RequiredGUID("sessionId", mux.Vars(r)["sessionId"], &session)
	isOthers := by.Desk != nil && by.Desk.ID != session
	f.Check(!isOthers || strings.TrimSpace(form.Reason) != "", "reason", web.Required)
	if f.MaxLength("reason", form.Reason, maxComment); f.Err() != nil {
		return f
	}
	ctx, _, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	return web.NoContent(w, a.Requests.EndStaffSession(ctx, by, session, form.Reason))
}
