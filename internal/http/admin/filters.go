package admin

import (
	"strings"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

const (
	maxSteps    = 1000
	longestStep = 366 * 24 * time.Hour
)

var (
	notATime     = words.Key("staff.not_a_time")
	tooManySteps = words.Key("staff.too_many_steps")
)

func readTime(f web.FieldErrors, field, value string) time.Time {
	// A plus in a query that was not escaped arrives as a space.
	t, err := time.Parse(time.RFC3339, strings.ReplaceAll(value, " ", "+"))
	f.Check(value == "" || err == nil, field, notATime)
	return t
}

func readPeriod(f web.FieldErrors, p map[string]string) (from, to time.Time) {
	from, to = readTime(f, "from", p["from"]), readTime(f, "to", p["to"])
	f.Check(to.IsZero() || to.After(from), "to", words.Key("staff.not_after_from"))
	return from, to
}

func readFilter(f web.FieldErrors, p map[string]string) projections.Filter {
	filter := projections.Filter{
		Reason: web.OneOf(f, "reason", p["reason"], events.Reasons),
		Kind:   web.OneOf(f, "kind", p["kind"], projections.ActionKinds),
		Order:  web.OneOf(f, "order", p["order"], wire.Orders),
		After:  f.Cursor(p["cursor"]),
		Limit:  f.Limit(p["limit"]),
	}
	filter.From, filter.To = readPeriod(f, p)
	f.OptionalGUID("userId", p["userId"], &filter.User)
	f.OptionalGUID("sessionId", p["sessionId"], &filter.Session)
	f.OptionalGUID("actorId", p["actorId"], &filter.Actor)
	return filter
}

func readSteps(f web.FieldErrors, p map[string]string) (_ projections.Filter, step time.Duration) {
	filter, step := readFilter(f, p), f.Seconds("step", p["step"], time.Second, longestStep, time.Hour)
	span := filter.To.Sub(filter.From)
	f.Check(!filter.From.IsZero() && span > 0 && step > 0 && span/step <= maxSteps, "step", tooManySteps.WithNumber("limit", maxSteps))
	return filter, step
}
