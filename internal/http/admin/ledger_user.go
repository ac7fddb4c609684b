package admin

import (
	"context"
	"math"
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

func timelineQueryOf(c *web.Call, in readTimelineInput) ledger.TimelineQuery {
	checkPeriod(c, in.From, in.To)
	revision := c.Invalid.Number("cursor", in.Cursor, 0, math.MaxInt32, 0)
	return ledger.TimelineQuery{User: in.UserID, From: in.From, To: in.To, FromRevision: uint64(revision), Limit: in.Limit}
}

func (a *API) readTimeline(c *web.Call, q ledger.TimelineQuery) (wire.Page[wire.Entry], error) {
	return a.timeline(c.Allow(replayTime), c.Admin, q)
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

func (a *API) readState(c *web.Call, in readStateInput) (wire.State, error) {
	if c.Query["at"] == "" {
		in.At = a.Now()
	}
	state, err := a.Ledger.StateAt(c.Allow(replayTime), in.UserID, in.At)
	for i, s := range state.Sessions {
		state.Sessions[i].Device = a.Located(s.Device)
	}
	state.Summary = strings.Join(state.Facts(func(t time.Time) string { return t.UTC().Format(time.RFC3339) }), " · ")
	return state, err
}
