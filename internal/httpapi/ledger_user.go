package httpapi

import (
	"math"
	"net/http"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger"
)

// replayTime is the extra time for folding a long stream from its start.
const replayTime = 30 * time.Second

func (a *API) readTimeline(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := findings{}
	p := f.parameters(r, "from", "to", "limit", "cursor")
	q := ledger.TimelineQuery{
		User:         f.pathUser(r),
		FromRevision: uint64(f.number("cursor", p["cursor"], 0, math.MaxInt32, 0)), Limit: f.limit(p["limit"]),
	}
	q.From, q.To = f.period(p)
	if err := f.err(); err != nil {
		return err
	}
	ctx, _, cancel := waitUpTo(w, r, replayTime)
	defer cancel()
	return audited(ctx, a, w, admin, events.AdminAccessed{Operation: events.ReadTimeline, UserID: q.User}, func() (ledger.Timeline, error) {
		return a.Ledger.Timeline(ctx, q)
	})
}

func (a *API) readState(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := findings{}
	given := f.parameters(r, "at")["at"]
	userID, at := f.pathUser(r), f.time("at", given)
	if err := f.err(); err != nil {
		return err
	}
	if given == "" {
		at = a.Now()
	}
	ctx, _, cancel := waitUpTo(w, r, replayTime)
	defer cancel()
	return audited(ctx, a, w, admin, events.AdminAccessed{Operation: events.ReadState, UserID: userID}, func() (ledger.State, error) {
		return a.Ledger.StateAt(ctx, userID, at)
	})
}
