package admin

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/auth/staff"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/words"
)

// read is serve for a route that discloses something. It answers only once the access is on record.
func read[In, Out any](
	a *API, op web.Operation[In], power staff.Power, operation events.Operation, handle func(*web.Call, In) (Out, error),
) web.Route {
	return serve(a, op, power, func(c *web.Call, in In) (Out, error) {
		c.Access = accessOf(c, operation)
		out, err := handle(c, in)
		return out, a.Audit.Record(c.Ctx, c.Admin, c.Access, err)
	})
}

// accessOf takes the user, the session, the finding and the filters from the URL.
func accessOf(c *web.Call, operation events.Operation) events.AdminAccessed {
	const longest = 64 // which only padding can exceed
	access, path := events.AdminAccessed{Operation: operation, Parameters: events.Parameters{}}, mux.Vars(c.R)
	_ = access.UserID.UnmarshalText([]byte(cmp.Or(path["userId"], c.Query["userId"]))) // an id that is missing stays zero
	_ = access.SessionID.UnmarshalText([]byte(c.Query["sessionId"]))
	if finding := new(id.Finding); finding.UnmarshalText([]byte(path["findingId"])) == nil {
		access.Parameters[events.FindingID] = finding.String()
	}
	for name, value := range c.Query { // only those that the route declares, since any other could hold personal data
		if value = strings.TrimSpace(value); value != "" && name != "cursor" {
			access.Parameters[name] = fmt.Sprintf("%.*s", longest, value)
		}
	}
	return access
}

// download gives a handler the record of its download as the input. The reason is in a header, which proxies do not log.
func download(op web.Operation[fileInput], operation events.Operation) web.Operation[events.AdminAccessed] {
	const header, longest = "X-Admin-Reason", 512
	return web.Refined(op, func(c *web.Call, in fileInput) events.AdminAccessed {
		reason, err := url.PathUnescape(in.XAdminReason)
		c.Invalid.Check(err == nil && utf8.ValidString(reason), header, words.Key("staff.not_encoded"))
		c.Invalid.MaxLength(header, reason, longest)
		checkReason(c, header, reason)
		return events.AdminAccessed{Operation: operation, UserID: in.UserID, Comment: events.Private(reason)}
	})
}
