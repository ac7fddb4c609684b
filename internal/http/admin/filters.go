package admin

import (
	"time"

	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

const maxSteps = 1000

func checkPeriod(c *web.Call, from, to time.Time) {
	c.Invalid.Check(to.IsZero() || to.After(from), "to", words.Key("staff.not_after_from"))
}

// filter is the input of a ledger list.
type filter struct {
	projections.Filter
	given filterInput
}

func filtered(op web.Operation[filterInput]) web.Operation[filter] {
	return web.Refined(op, func(c *web.Call, in filterInput) filter {
		checkPeriod(c, in.From, in.To)
		return filter{given: in, Filter: projections.Filter{
			User: in.UserID, Actor: in.ActorID, Session: in.SessionID, Reason: in.Reason, Kind: in.Kind, From: in.From, To: in.To,
			Order: in.Order, After: c.Invalid.Cursor(in.Cursor), Limit: in.Limit,
		}}
	})
}

// inSteps is filtered for a route that counts.
func inSteps(op web.Operation[filterInput]) web.Operation[filter] {
	return web.Refined(filtered(op), func(c *web.Call, q filter) filter {
		span, step := q.To.Sub(q.From), q.given.Step
		fits := !q.From.IsZero() && span > 0 && step > 0 && span/step <= maxSteps
		c.Invalid.Check(fits, "step", words.Key("staff.too_many_steps").WithNumber("limit", maxSteps))
		return q
	})
}

// onePage answers with a list that is never split.
func onePage[Item any](items []Item, err error) (wire.Page[Item], error) {
	return wire.Page[Item]{Items: items}, err
}
