package httpapi

import (
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/projections"
)

const (
	maxSteps    = 1000
	longestStep = 366 * 24 * time.Hour
)

var (
	notATime     = text{"Ожидается время в RFC 3339", "Must be an RFC 3339 time, such as 2026-03-03T14:00:00Z"}
	tooManySteps = text{"Нужны from и to, между которыми от 1 до %d шагов", "Needs from and to, between 1 and %d steps apart"}
)

func (f findings) time(field, value string) time.Time {
	// A plus in a query that was not escaped arrives as a space.
	t, err := time.Parse(time.RFC3339, strings.ReplaceAll(value, " ", "+"))
	f.check(value == "" || err == nil, field, notATime)
	return t
}

func (f findings) period(p map[string]string) (from, to time.Time) {
	from, to = f.time("from", p["from"]), f.time("to", p["to"])
	f.check(to.IsZero() || to.After(from), "to", text{"Должно быть позже from", "Must be later than from"})
	return from, to
}

func (f findings) ledgerFilter(p map[string]string) projections.Filter {
	filter := projections.Filter{
		Reason: oneOf(f, "reason", p["reason"], events.Reasons),
		Order:  oneOf(f, "order", p["order"], projections.Orders),
		After:  f.cursor(p["cursor"]).Position,
		Limit:  lookAhead(f.limit(p["limit"])),
	}
	filter.From, filter.To = f.period(p)
	f.optionalGUID("userId", p["userId"], &filter.User)
	f.optionalGUID("sessionId", p["sessionId"], &filter.Session)
	f.optionalGUID("actorId", p["actorId"], &filter.Actor)
	return filter
}

type revocationsBody struct {
	page[*projections.Revocation]
	// FollowCursor is where to wait for more, on the last page in log order.
	FollowCursor string `json:"followCursor,omitempty"`
}

func (a *API) listRevocations(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := findings{}
	p := f.parameters(r, "userId", "sessionId", "reason", "actorId", "from", "to", "order", "limit", "cursor", "wait")
	filter, wait := f.ledgerFilter(p), f.wait(p["wait"])
	if err := f.err(); err != nil {
		return err
	}
	ctx, waiting, cancel := waitUpTo(w, r, wait)
	defer cancel()
	a.ReadModels.AwaitRevocation(waiting, filter.After)

	access := events.AdminAccessed{Operation: events.ReadRevocations, UserID: filter.User, SessionID: filter.Session}
	return audited(ctx, a, w, admin, access, func() (revocationsBody, error) {
		rows, searched, err := a.ReadModels.Revocations(ctx, filter)
		body := revocationsBody{page: pageOf(rows, filter.Limit, (*projections.Revocation).Cursor)}
		if filter.Order == projections.LogOrder && body.NextCursor == nil {
			body.FollowCursor = searched.String()
		}
		return body, err
	})
}

func (a *API) countRevocations(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := findings{}
	p := f.parameters(r, "userId", "sessionId", "reason", "actorId", "from", "to", "step")
	filter, step := f.ledgerFilter(p), f.seconds("step", p["step"], time.Second, longestStep, time.Hour)
	span := filter.To.Sub(filter.From)
	f.check(!filter.From.IsZero() && span > 0 && span/step <= maxSteps, "step", tooManySteps.with(maxSteps))
	if err := f.err(); err != nil {
		return err
	}
	access := events.AdminAccessed{Operation: events.ReadRevocations, UserID: filter.User, SessionID: filter.Session}
	return audited(r.Context(), a, w, admin, access, func() (page[projections.RevocationCount], error) {
		counts, err := a.ReadModels.CountRevocations(r.Context(), filter, step)
		return page[projections.RevocationCount]{Items: counts}, err
	})
}

func (a *API) listAdminActions(w http.ResponseWriter, r *http.Request, admin commands.Admin) error {
	f := findings{}
	filter := f.ledgerFilter(f.parameters(r, "userId", "actorId", "from", "to", "order", "limit", "cursor"))
	if err := f.err(); err != nil {
		return err
	}
	access := events.AdminAccessed{Operation: events.ReadAdminActions, UserID: filter.User}
	return audited(r.Context(), a, w, admin, access, func() (page[*projections.AdminAction], error) {
		rows, err := a.ReadModels.AdminActions(r.Context(), filter)
		return pageOf(rows, filter.Limit, (*projections.AdminAction).Cursor), err
	})
}
