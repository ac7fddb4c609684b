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

func searchOf(c *web.Call, in wire.Search) projections.Search {
	var terms []projections.Term
	if text := c.Invalid.Line("ipAddress", in.IPAddress, 64); text != "" {
		term, err := projections.AddressTerm(text)
		c.Invalid.Check(err == nil, "ipAddress", words.Key("staff.not_an_address"))
		terms = append(terms, term)
	}
	if in.DeviceID != "" { // as the ledger has it, however odd
		terms = append(terms, projections.Term{Kind: projections.DeviceID, Value: strings.Trim(in.DeviceID, " \t\r\n")})
	}
	if in.Email != "" {
		terms = append(terms, projections.EmailTerm(in.Email))
	}
	q := projections.Search{From: in.From, To: in.To, Limit: in.Limit + 1}
	if c.Invalid.Check(len(terms) == 1, web.BodyField, words.Key("staff.not_one_term")); len(terms) == 1 {
		q.Term = terms[0]
	}
	checkPeriod(c, in.From, in.To)
	c.Invalid.OptionalGUID("cursor", in.Cursor, &q.After)
	return q
}

// searchLedger takes its term in the body, to keep it out of proxies' logs.
func (a *API) searchLedger(c *web.Call, q projections.Search) (wire.Page[wire.Match], error) {
	c.Access.Sought, c.Access.Parameters["by"] = events.Private(q.Term.Value), string(q.Term.Kind)
	for name, bound := range map[string]time.Time{"from": q.From, "to": q.To} {
		if !bound.IsZero() {
			c.Access.Parameters[name] = bound.Format(time.RFC3339Nano)
		}
	}
	matches, err := a.ReadModels.Search(c.Ctx, q)
	if len(matches) == 1 && q.After.IsZero() { // the term is this person's alone, and is erased with them
		c.Access.UserID = matches[0].UserID
	}
	return pageOfMatches(matches, q.Limit-1), err
}

func pageOfMatches(matches []wire.Match, limit int) wire.Page[wire.Match] {
	return web.PageOf(matches, limit, func(m wire.Match) string { return m.UserID.String() })
}
