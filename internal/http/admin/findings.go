package admin

import (
	"net/http"
	"strings"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

func pathFinding(f web.FieldErrors, r *http.Request) (finding id.Finding) {
	f.RequiredGUID("findingId", mux.Vars(r)["findingId"], &finding)
	return finding
}

// mayRead keeps the findings about staff for supervisors, and the others for those who search.
func mayRead(by commands.Admin, ofStaff bool) bool {
	if ofStaff {
		return by.May(staff.Supervise)
	}
	return by.May(staff.Search)
}

func (a *API) listFindings(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	p := f.Parameters(r, "status", "rule", "userId", "from", "to", "order", "limit", "cursor")
	q := projections.FindingQuery{
		Filter: readFilter(f, p), Rule: web.OneOf(f, "rule", p["rule"], events.Rules),
		Status: web.OneOf(f, "status", p["status"], []wire.FindingStatus{wire.Open, wire.Closed}),
	}
	if err := f.Err(); err != nil {
		return err
	}
	return audited(r.Context(), a, w, by, accessOf(r, events.ReadFindings, q.User), func() (page wire.Page[*wire.Finding], err error) {
		switch ofStaff, others := mayRead(by, true), mayRead(by, false); {
		case !ofStaff && !others:
			return page, fault.Forbidden
		case ofStaff != others:
			q.OfStaff = &ofStaff
		}
		page, err = a.ReadModels.Findings(r.Context(), q)
		for _, finding := range page.Items {
			finding.Location = a.Atlas.Locate(finding.FirstAddress)
		}
		return page, err
	})
}

func (a *API) readFinding(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	f.NoParameters(r)
	finding := pathFinding(f, r)
	if err := f.Err(); err != nil {
		return err
	}
	access := events.AdminAccessed{Operation: events.ReadFindings, Parameters: events.Parameters{events.FindingID: finding.String()}}
	return audited(r.Context(), a, w, by, access, func() (*wire.Finding, error) {
		found, err := a.ReadModels.Finding(r.Context(), finding)
		switch {
		case err != nil:
			return nil, err
		case !mayRead(by, found.Staff != nil):
			return nil, fault.Forbidden
		}
		found.Location = a.Atlas.Locate(found.FirstAddress)
		return found, nil
	})
}

func (a *API) listFindingAccounts(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var after id.User
	f := web.FieldErrors{}
	p := f.Parameters(r, "limit", "cursor")
	finding, limit := pathFinding(f, r), f.Limit(p["limit"])
	f.OptionalGUID("cursor", p["cursor"], &after)
	if err := f.Err(); err != nil {
		return err
	}
	access := accessOf(r, events.ReadFindings, id.User{})
	access.Parameters[events.FindingID] = finding.String()
	return audited(r.Context(), a, w, by, access, func() (wire.Page[wire.Match], error) {
		matches, err := a.ReadModels.FindingAccounts(r.Context(), finding, after, limit+1)
		return web.PageOf(matches, limit, func(m wire.Match) string { return m.UserID.String() }), err
	})
}

func (a *API) closeFinding(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form struct {
		Note string `json:"note"`
	}
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	f.Check(strings.TrimSpace(form.Note) != "", "note", web.Required)
	f.MaxLength("note", form.Note, maxComment)
	change, finding := readChange(f, r, by, form.Note), pathFinding(f, r)
	if delete(f, "reason"); f.Err() != nil {
		return f
	}
	closed, err := a.Defences.CloseFinding(r.Context(), change, finding)
	if err != nil {
		return err
	}
	closed.Location = a.Atlas.Locate(closed.FirstAddress)
	return web.OK(w, closed)
}
