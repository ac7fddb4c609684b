package admin

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

// rankedPeriod is how far back a ranking looks, unless it is told.
const rankedPeriod = 24 * time.Hour

var rankedBy = map[string]projections.TermKind{
	"ipAddress": projections.Address, "network": projections.Network, "deviceId": projections.DeviceID,
}

func (a *API) listFailures(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	filter := readFilter(f, f.Parameters(r, "userId", "from", "to", "order", "limit", "cursor"))
	if err := f.Err(); err != nil {
		return err
	}
	return audited(r.Context(), a, w, by, accessOf(r, events.ReadFailures, filter.User), func() (wire.Page[*wire.Failure], error) {
		return a.ReadModels.Failures(r.Context(), filter)
	})
}

func (a *API) countFailures(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	filter, step := readSteps(f, f.Parameters(r, "userId", "from", "to", "step"))
	if err := f.Err(); err != nil {
		return err
	}
	access := accessOf(r, events.ReadFailures, filter.User)
	return audited(r.Context(), a, w, by, access, func() (wire.Page[wire.FailureCount], error) {
		counts, err := a.ReadModels.CountFailures(r.Context(), filter, step)
		return wire.Page[wire.FailureCount]{Items: counts}, err
	})
}

func (a *API) listRankings(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	f := web.FieldErrors{}
	p := f.Parameters(r, "by", "from", "to", "limit")
	kind := cmp.Or(rankedBy[web.OneOf(f, "by", p["by"], slices.Sorted(maps.Keys(rankedBy)))], projections.Address)
	filter := projections.Filter{Limit: f.Limit(p["limit"])}
	if filter.From, filter.To = readPeriod(f, p); p["from"] == "" {
		filter.From = cmp.Or(filter.To, a.Now()).Add(-rankedPeriod)
	}
	if err := f.Err(); err != nil {
		return err
	}
	ctx, wanted, cancel := web.WaitUpTo(w, r, replayTime)
	defer cancel()
	return audited(ctx, a, w, by, accessOf(r, events.ReadRankings, id.User{}), func() (wire.Page[wire.Rank], error) {
		ranks, err := a.ReadModels.Rankings(wanted, kind, filter)
		return wire.Page[wire.Rank]{Items: ranks}, err
	})
}
