// Package bulk does one thing to each user of a list, through the API.
//
// Each user's idempotency key comes from the run's id. So resuming a run does
// nothing twice, even for a request whose answer was lost, and a new run is a new change.
package bulk

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/transfer/usersfile"
	"pin.internal/identity/internal/wire"
)

// Action is what is done to each user.
type Action struct {
	// Noun names the results file, Verb asks the question, and Done is the outcome.
	Noun, Verb string
	Done       Outcome
	// UndoSince applies to Reset, for a row that has no time of its own.
	UndoSince time.Time

	method, path string // below the user's
}

// The actions.
var (
	Revoke = Action{Noun: "revocation", Verb: "Revoke every session of", Done: "revoked", method: http.MethodPost,
		path: "/sessions/revoke"}
	Block   = Action{Noun: "block", Verb: "Block", Done: "blocked", method: http.MethodPost, path: "/block"}
	Unblock = Action{Noun: "unblock", Verb: "Unblock", Done: "unblocked", method: http.MethodPost, path: "/unblock"}
	Unlock  = Action{Noun: "unlock", Verb: "Unlock", Done: "unlocked", method: http.MethodPost, path: "/unlock"}
	Reset   = Action{Noun: "reset", Verb: "Reset the security of", Done: "reset", method: http.MethodPost, path: "/security/reset"}
	Erase   = Action{Noun: "erasure", Verb: "Erase, for good,", Done: "erased", method: http.MethodDelete, path: "?mode=erase"}
	Hold    = Action{Noun: "hold", Verb: "Place a legal hold on", Done: "held", method: http.MethodPost, path: "/hold"}
	Release = Action{Noun: "release", Verb: "Release the legal hold on", Done: "released", method: http.MethodPost, path: "/hold/release"}
)

type form struct {
	Reason         string     `json:"reason"`
	SessionID      id.Session `json:"sessionId,omitzero"`
	FollowRotation bool       `json:"followRotation,omitzero"`
	UndoSince      time.Time  `json:"undoSince,omitzero"`
}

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
	case action == Unblock && a.Status == events.Closed:
		return "closed, and so still barred"
	}
	return ""
}
