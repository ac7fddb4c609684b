// Package bulk does one thing to each user of a list, through the API.
//
// Each user's idempotency key comes from the run's id. So resuming a run does
// nothing twice, even for a request whose answer was lost, and a new run is a new change.
package bulk

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/transfer/usersfile"
	"pin.internal/identity/internal/wire"
)

// Action is what is done to each user. The declaration of an admin's action gives all of it but UndoSince.
type Action struct {
	Route wire.Route
	Mode  string
	// Command is the name that is typed, and Help its line in the help. One that has flags of its own has no Help here.
	Command, Help string
	// Noun names the results file, Verb asks the question, and Done is the outcome.
	Noun, Verb string
	Done       Outcome
	// UndoSince applies to a reset, for a row that has no time of its own.
	UndoSince time.Time
}

func (a Action) requestFor(user id.User, key id.IdempotencyKey) apiclient.Request {
	path := strings.Replace(a.Route.AdminPath(), "{userId}", user.String(), 1)
	if a.Mode != "" {
		path += "?mode=" + a.Mode
	}
	return apiclient.Request{Method: a.Route.Method, Path: path, Key: key}
}

// erased is, in a results file, the outcome after which a user cannot be looked up.
const erased Outcome = "erased"

// detail says what the outcome alone would hide.
func detail(a wire.Changed, action Action, entry usersfile.Entry) string {
	switch undone := strings.Trim(fmt.Sprint(a.Undone), "[]"); {
	case !entry.UndoSince.IsZero() && (a.Status == events.Blocked || a.Status == events.Closed):
		return fmt.Sprintf("undid %s; still %s, as it was before or by an admin", cmp.Or(undone, "nothing"),
			map[bool]string{true: "closed", false: "blocked"}[a.Status == events.Closed])
	case undone != "":
		return "undid " + undone
	case !entry.UndoSince.IsZero():
		return "nothing had changed since then"
	case !entry.Session.IsZero() && a.RevokedSessionsCount == 0:
		return "that device was signed out already"
	case action.Route == wire.UnblockUserRoute && a.Status == events.Closed:
		return "closed, and so still barred"
	}
	return ""
}
