package admin

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/words"
)

// accessOf begins the audit of a read. Call it only once the request's parameters are found valid.
func accessOf(r *http.Request, operation events.Operation, userID id.User) events.AdminAccessed {
	const longest = 64 // which only padding can exceed
	access := events.AdminAccessed{Operation: operation, UserID: userID, Parameters: events.Parameters{}}
	for name := range r.URL.Query() {
		if value := strings.TrimSpace(r.URL.Query().Get(name)); value != "" && !strings.EqualFold(name, "cursor") {
			access.Parameters[name] = fmt.Sprintf("%.*s", longest, value)
		}
	}
	return access
}

const reasonHeader = "X-Admin-Reason"

var notEncoded = words.Key("staff.not_encoded")

// downloadOf begins the audit of a download. Its reason is in a header, which proxies do not log.
func downloadOf(f web.FieldErrors, r *http.Request, by commands.Admin, operation events.Operation, userID id.User) events.AdminAccessed {
	reason, err := url.PathUnescape(r.Header.Get(reasonHeader))
	f.Check(err == nil && utf8.ValidString(reason), reasonHeader, notEncoded)
	checkReason(f, by, reasonHeader, reason)
	return events.AdminAccessed{Operation: operation, UserID: userID, Comment: events.Private(reason)}
}

// audited answers with what read returns, once the access is on record.
func audited[Body any](
	ctx context.Context, a *API, w http.ResponseWriter, by commands.Admin, access events.AdminAccessed, read func() (Body, error),
) error {
	var body Body
	if err := a.Audit.Read(ctx, by, access, func(*events.AdminAccessed) (err error) {
		body, err = read()
		return err
	}); err != nil {
		return err
	}
	return web.OK(w, body)
}
