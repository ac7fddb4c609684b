package admin

import (
	"cmp"
	"time"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
)

// rankedPeriod is how far back a ranking looks, unless it is told.
const rankedPeriod = 24 * time.Hour

var rankedBy = map[string]projections.TermKind{
	"ipAddress": projections.Address, "network": projections.Network, "deviceId": projections.DeviceID,
}

func (a *API) listFailures(c *web.Call, q filter) (wire.Page[*wire.Failure], error) {
	return a.ReadModels.Failures(c.Ctx, q.Filter)
}

func (a *API) countFailures(c *web.Call, q filter) (wire.Page[wire.FailureCount], error) {
	return onePage(a.ReadModels.CountFailures(c.Ctx, q.Filter, q.given.Step))
}

func (a *API) listRankings(c *web.Call, q filter) (wire.Page[wire.Rank], error) {
	if c.Query["from"] == "" {
		q.From = cmp.Or(q.To, a.Now()).Add(-rankedPeriod)
	}
	return onePage(a.ReadModels.Rankings(c.Allow(replayTime), cmp.Or(rankedBy[q.given.By], projections.Address), q.Filter))
}
