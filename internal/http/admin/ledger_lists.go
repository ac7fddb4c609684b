package admin

import (
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/projections"
)

const (
	maxSteps    = 1000
	longestStep = 366 * 24 * time.Hour
)

var (
	notATime     = web.Say("Ожидается время в RFC 3339", "Must be an RFC 3339 time, such as 2026-03-03T14:00:00Z")
	tooManySteps = web.Say("Нужны from и to, между которыми от 1 до %d шагов", "Needs from and to, between 1 and %d steps apart")
)

func readTime(f web.Findings, field, value string) time.Time {
	// A plus in a query that was not escaped arrives as a space.
	t, err := time.Parse(time.RFC3339, strings.ReplaceAll(value, " ", "+"))
	f.Check(value == "" || err == nil, field, notATime)
	return t
}

func readPeriod(f web.Findings, p map[string]string) (from, to time.Time) {
	from, to = readTime(f, "from", p["from"]), readTime(f, "to", p["to"])
	f.Check(to.IsZero() || to.After(from), "to", web.Say("Должно быть позже from", "Must be later than from"))
	return from, to
}

func readFilter(f web.Findings, p map[string]string) projections.Filter {
	filter := projections.Filter{
		Reason: web.OneOf(f, "reason", p["reason"], events.Reasons),
		Order:  web.OneOf(f, "order", p["order"], projections.Orders),
		After:  f.Cursor(p["cursor"]),
		Limit:  web.LookAhead(f.Limit(p["limit"])),
	}
	filter.From, filter.To = readPeriod(f, p)
	f.OptionalGUID("userId", p["userId"], &filter.User)
	f.OptionalGUID("sessionId", p["sessionId"], &filter.Session)
	f.OptionalGUID("actorId", p["actorId"], &filter.Actor)
	return filter
}

type revocationsBody struct {
	web.Page[*projections.Revocation]
	// FollowCursor is where to wait for more, on the last page in log order.
	FollowCursor string `json:"followCursor,omitempty"`
}

func (a *api) listRevocations(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := web.Findings{}
	p := f.Parameters(r, "userId", "sessionId", "reason", "actorId", "from", "to", "order", "limit", "cursor", "wait")
	filter, wait := readFilter(f, p), f.Wait(p["wait"])
	if err := f.Err(); err != nil {
		return err
	}
	ctx, waiting, cancel := web.WaitUpTo(w, r, wait)
	defer cancel()
	if wait > 0 {
		a.ReadModels.AwaitRevocation(waiting, filter.After.Position)
	}

	access := events.AdminAccessed{Operation: events.ReadRevocations, UserID: filter.User, SessionID: filter.Session}
	return audited(ctx, a, w, admin, access, func() (revocationsBody, error) {
		rows, searched, err := a.ReadModels.Revocations(ctx, filter)
		body := revocationsBody{Page: web.PageOf(rows, filter.Limit, (*projections.Revocation).Cursor)}
		if filter.Order == projections.LogOrder && body.NextCursor == nil {
			body.FollowCursor = searched.String()
		}
		return body, err
	})
}

func (a *api) countRevocations(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := web.Findings{}
	p := f.Parameters(r, "userId", "sessionId", "reason", "actorId", "from", "to", "step")
	filter, step := readFilter(f, p), f.Seconds("step", p["step"], time.Second, longestStep, time.Hour)
	span := filter.To.Sub(filter.From)
	f.Check(!filter.From.IsZero() && span > 0 && span/step <= maxSteps, "step", tooManySteps.With(maxSteps))
	if err := f.Err(); err != nil {
		return err
	}
	access := events.AdminAccessed{Operation: events.ReadRevocations, UserID: filter.User, SessionID: filter.Session}
	return audited(r.Context(), a, w, admin, access, func() (web.Page[projections.RevocationCount], error) {
		counts, err := a.ReadModels.CountRevocations(r.Context(), filter, step)
		return web.Page[projections.RevocationCount]{Items: counts}, err
	})
}

func (a *api) listAdminActions(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := web.Findings{}
	filter := readFilter(f, f.Parameters(r, "userId", "actorId", "from", "to", "order", "limit", "cursor"))
	if err := f.Err(); err != nil {
		return err
	}
	access := events.AdminAccessed{Operation: events.ReadAdminActions, UserID: filter.User}
	return audited(r.Context(), a, w, admin, access, func() (web.Page[*projections.AdminAction], error) {
		rows, err := a.ReadModels.AdminActions(r.Context(), filter)
		return web.PageOf(rows, filter.Limit, (*projections.AdminAction).Cursor), err
	})
}
