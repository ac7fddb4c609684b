package admin

import (
	"context"
	"math"
	"net/http"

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

type drawnCase struct {
	report.Case
	Figure report.Figure `json:"figure"`
}

func (a *API) readCase(c *web.Call, q filter) (drawnCase, error) {
	gathered, err := a.gatherCase(c.Allow(replayTime), c.Admin, q.User)
	if err != nil {
		return drawnCase{}, err
	}
	return drawnCase{gathered, report.FigureOf(gathered, q.From, q.To)}, nil
}

// writeReport audits first, so that the report shows its own making.
func (a *API) writeReport(c *web.Call, access events.AdminAccessed) (written web.Written, _ error) {
	if err := a.Requests.Download(c.Ctx, c.Admin, access); err != nil {
		return written, err
	}
	wanted := c.Allow(replayTime)
	gathered, err := a.gatherCase(wanted, c.Admin, access.UserID)
	if err != nil {
		return written, err
	}
	actions, err := a.ReadModels.AdminActions(wanted, projections.Filter{User: access.UserID, Limit: math.MaxInt32})
	if err != nil {
		return written, err
	}
	page, err := report.Page(gathered, actions.Items)
	if err != nil {
		return written, err
	}
	c.W.Header().Set("Content-Disposition", `attachment; filename="case.html"`)
	return written, web.Write(c.W, http.StatusOK, "text/html; charset=utf-8", page)
}

func (a *API) exportAccount(c *web.Call, access events.AdminAccessed) (wire.Export, error) {
	u, err := a.Directory.User(c.Ctx, c.Admin, access.UserID)
	if err != nil {
		return wire.Export{}, a.Audit.Record(c.Ctx, c.Admin, access, err)
	}
	if err := a.Requests.Download(c.Ctx, c.Admin, access); err != nil {
		return wire.Export{}, err
	}
	return a.ExportOf(c, u)
}
