package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// providerTime is for the provider's four answers.
const providerTime = 10 * time.Second

func (a *API) listWays(w http.ResponseWriter, _ *http.Request) error {
	ways := struct {
		Provider bool         `json:"provider"`
		Roles    []staff.Role `json:"roles"`
	}{a.Provider != nil, []staff.Role{}}
	if a.Dev {
		ways.Roles = staff.Roles
	}
	return web.OK(w, ways)
}

func (a *API) begin(w http.ResponseWriter, r *http.Request) error {
	var form staff.Attempt
	if err := web.Decode(r, &form); err != nil || a.Provider == nil {
		return cmp.Or[error](err, fault.NotFound)
	}
	url, attempt, err := a.Provider.Begin(r.Context(), form.RedirectURI)
	if err != nil {
		return a.refuse(r.Context(), err, staff.Groups{}, events.Person{})
	}
	return web.OK(w, struct {
		URL     string        `json:"url"`
		Attempt staff.Attempt `json:"attempt"`
	}{url, attempt})
}

// entry is a link's ticket, the provider's code or error with its attempt, or a role under dev.
type entry struct {
	Ticket  secret.Text   `json:"ticket"`
	Code    secret.Text   `json:"code"`
	Error   string        `json:"error"`
	Attempt staff.Attempt `json:"attempt"`
	Role    staff.Role    `json:"role"`
}

func (a *API) enter(w http.ResponseWriter, r *http.Request) error {
	var form entry
	if err := web.Decode(r, &form); err != nil {
		return err
	}
	ctx, _, cancel := web.WaitUpTo(w, r, providerTime)
	defer cancel()
	ticket, err := a.ticketFor(ctx, form)
	if err != nil {
		return err
	}
	session, token, err := a.Sessions.Enter(ctx, ticket)
	if errors.Is(err, fault.Unauthorized) {
		return a.refuse(ctx, causeOf(errNotLetIn), staff.Groups{}, session.Person)
	} else if err != nil {
		return err
	}
	if err := a.Audit.Note(ctx, commands.AtDesk(session), entering(session)); err != nil {
		return err
	}
	return web.OK(w, map[string]string{"token": token.Reveal()})
}

func (a *API) ticketFor(ctx context.Context, form entry) (secret.Text, error) {
	switch {
	case a.Dev && slices.Contains(staff.Roles, form.Role):
		return a.Sessions.Invite(ctx, staff.Session{
			Person: events.Person{ID: id.User(uuid.NewSHA1(uuid.Nil, []byte(form.Role))), Name: string(form.Role)},
			Roles:  []staff.Role{form.Role}, Powers: staff.PowersOf(form.Role), ClientID: "dev",
		})
	case a.Provider == nil:
		return form.Ticket, nil
	case form.Code == "":
		why := staff.NotVouched(fmt.Sprintf("it gave no code, and the error %.200q", form.Error))
		return "", a.refuse(ctx, why, staff.Groups{}, events.Person{})
	}
	session, groups, err := a.Provider.Finish(ctx, form.Attempt, form.Code)
	if err == nil && session.Roles == nil {
		err = causeOf(web.Explained{Code: fault.Forbidden, Detail: a.whyNoRole(groups)})
		err = a.Audit.Record(ctx, commands.AtDesk(session), entering(session), err)
	}
	if err != nil {
		return "", a.refuse(ctx, err, groups, session.Person)
	}
	if groups.UserinfoErr != nil {
		a.Log.WarnContext(ctx, "staff-userinfo-ignored", "name", session.Person.Name, "error", groups.UserinfoErr)
	}
	return a.Sessions.Invite(ctx, session)
}

func entering(session staff.Session) events.AdminAccessed {
	access := events.AdminAccessed{Operation: events.EnterConsole, Parameters: events.Parameters{
		events.StaffSessionID: session.ID.String(), "powers": strings.Trim(fmt.Sprint(session.Powers), "[]"),
	}}
	if session.FullName != "" {
		access.Parameters[events.FullName] = session.FullName
	}
	return access
}
