package admin

import (
	"maps"
	"net/http"
	"strconv"
	"strings"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
	"pin.internal/identity/internal/words"
)

var (
	notOneTerm   = words.Key("staff.not_one_term")
	notAnAddress = words.Key("staff.not_an_address")
)

// searchLedger takes its term in the body, to keep it out of proxies' logs.
func (a *API) searchLedger(w http.ResponseWriter, r *http.Request, by commands.Admin) error {
	var form wire.Search
	if err := web.DecodeStrictly(r, &form); err != nil {
		return err
	}
	f := web.FieldErrors{}
	f.NoParameters(r)
	q := readSearch(f, form)
	if err := f.Err(); err != nil {
		return err
	}

	var page wire.Page[wire.Match]
	access := events.AdminAccessed{Operation: events.SearchLedger, Sought: events.Private(q.Term.Value), Parameters: events.Parameters{
		"by": string(q.Term.Kind), "from": form.From, "to": form.To,
	}}
	maps.DeleteFunc(access.Parameters, func(_, value string) bool { return value == "" })
	if err := a.Audit.Read(r.Context(), by, access, func(access *events.AdminAccessed) error {
		matches, err := a.ReadModels.Search(r.Context(), q)
		if len(matches) == 1 && q.After.IsZero() { // the term is this person's alone, and is erased with them
			access.UserID = matches[0].UserID
		}
		page = web.PageOf(matches, q.Limit-1, func(m wire.Match) string { return m.UserID.String() })
		return err
	}); err != nil {
		return err
	}
	return web.OK(w, page)
}

func readSearch(f web.FieldErrors, form wire.Search) (q projections.Search) {
	var terms []projections.Term
	if text := f.Line("ipAddress", form.IPAddress, 64); text != "" {
		term, err := projections.AddressTerm(text)
		f.Check(err == nil, "ipAddress", notAnAddress)
		terms = append(terms, term)
	}
	if form.DeviceID != "" { // as the ledger has it, however odd
		f.MaxLength("deviceId", form.DeviceID, web.MaxClientID)
		terms = append(terms, projections.Term{Kind: projections.DeviceID, Value: strings.Trim(form.DeviceID, " \t\r\n")})
	}
	if text := f.Line("email", form.Email, user.MaxEmail); text != "" {
		terms = append(terms, projections.EmailTerm(text))
	}
	if f.Check(len(terms) == 1, web.BodyField, notOneTerm); len(terms) == 1 {
		q.Term = terms[0]
	}
	limit := ""
	if form.Limit != nil {
		limit = strconv.Itoa(*form.Limit)
	}
	q.Limit = f.Limit(limit) + 1
	q.From, q.To = readPeriod(f, map[string]string{"from": form.From, "to": form.To})
	f.OptionalGUID("cursor", form.Cursor, &q.After)
	return q
}
