package admin

import (
	"context"
	"math"
	"net/http"

	"pin.internal/identity/internal/auth/token"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/ledger/report"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

func (a *API) gatherCase(ctx context.Context, by commands.Admin, userID id.User) (report.Case, error) {
	timeline, err := a.timeline(ctx, by, ledger.TimelineQuery{User: userID, Limit: math.MaxInt})
	if err != nil {
		return report.Case{}, err
	}
	verdict, err := a.Ledger.Verify(ctx, userID, func(float64) error { return nil })
	if err != nil {
		return report.Case{}, err
	}
	var person *wire.User
	switch u, err := a.Directory.User(ctx, by, userID); {
	case err == nil:
		person = new(wire.UserOf(u.Profile(), a.Now()))
	case verdict.Intact:
		return report.Case{}, err
	}
	return report.CaseOf(userID, person, timeline.Items, verdict, a.Now()), nil
}

func (a *API) readCase(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	type body struct {
		report.Case
		Figure report.Figure `json:"figure"`
	}
	f := web.FieldErrors{}
	from, to := readPeriod(f, f.Parameters(r, "from", "to"))
	userID := pathUser(f, r)
	if err := f.Err(); err != nil {
		return err
	}
	ctx, wanted, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	return audited(ctx, a, w, by, accessOf(r, events.ReadCase, userID), func() (body, error) {
		c, err := a.gatherCase(wanted, by, userID)
		if err != nil {
			return body{}, err
		}
		return body{c, report.FigureOf(c, from, to)}, nil
	})
}

// writeReport audits first, so that the report shows its own making.
func (a *API) writeReport(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	f.NoParameters(r)
	userID := pathUser(f, r)
	access := downloadOf(f, r, by, events.ExportReport, userID)
	if err := f.Err(); err != nil {
		return err
	}
	if err := a.Requests.Download(r.Context(), by, access); err != nil {
		return err
	}
	_, wanted, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	c, err := a.gatherCase(wanted, by, userID)
	if err != nil {
		return err
	}
	actions, err := a.ReadModels.AdminActions(wanted, projections.Filter{User: userID, Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	page, err := report.Page(c, actions.Items)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", `attachment; filename="case.html"`)
	return web.Write(w, http.StatusOK, "text/html; charset=utf-8", page)
}

func (a *API) exportAccount(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	f.NoParameters(r)
	access := downloadOf(f, r, by, events.ExportAccount, pathUser(f, r))
	if err := f.Err(); err != nil {
		return err
	}
	u, err := a.Directory.User(r.Context(), by, access.UserID)
	if err != nil {
		return a.Audit.Refuse(r.Context(), by, access, err)
	}
	if err := a.Requests.Download(r.Context(), by, access); err != nil {
		return err
	}
	return a.WriteExport(w, r, u, token.Bearer{User: access.UserID})
}
