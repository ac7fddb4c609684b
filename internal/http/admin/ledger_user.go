package admin

import (
	"context"
	"math"
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/wire"
)

// replayTime is the extra time for folding a long stream from its start. A replay also ends when its caller hangs up.
const replayTime = 30 * time.Second

func (a *API) readTimeline(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	p := f.Parameters(r, "from", "to", "limit", "cursor")
	q := ledger.TimelineQuery{
		User:         pathUser(f, r),
		FromRevision: uint64(f.Number("cursor", p["cursor"], 0, math.MaxInt32, 0)), Limit: f.Limit(p["limit"]),
	}
	q.From, q.To = readPeriod(f, p)
	if err := f.Err(); err != nil {
		return err
	}
	ctx, wanted, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	return audited(ctx, a, w, by, accessOf(r, events.ReadTimeline, q.User), func() (wire.Page[wire.Entry], error) {
		return a.timeline(wanted, by, q)
	})
}

func (a *API) timeline(ctx context.Context, by commands.Admin, q ledger.TimelineQuery) (wire.Page[wire.Entry], error) {
	page, err := a.Ledger.Timeline(ctx, q)
	for i, e := range page.Items {
		page.Items[i].Origin.Location, page.Items[i].Device = a.Atlas.Locate(e.Origin.IPAddress), a.Located(e.Device)
		if isCounsels := e.Operation == events.HoldUser || e.Operation == events.ReleaseHold; isCounsels && !by.May(staff.Audit) {
			page.Items[i].Comment = ""
		}
	}
	return page, err
}

func (a *API) readState(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	given := f.Parameters(r, "at")["at"]
	userID, at := pathUser(f, r), readTime(f, "at", given)
	if err := f.Err(); err != nil {
		return err
	}
	if given == "" {
		at = a.Now()
	}
	ctx, wanted, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	return audited(ctx, a, w, by, accessOf(r, events.ReadState, userID), func() (wire.State, error) {
		state, err := a.Ledger.StateAt(wanted, userID, at)
		for i, s := range state.Sessions {
			state.Sessions[i].Device = a.Located(s.Device)
		}
		state.Summary = strings.Join(state.Facts(func(t time.Time) string { return t.UTC().Format(time.RFC3339) }), " · ")
		return state, err
	})
}
