package admin

import (
	"net/http"
	"strings"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/http/web"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

const maxComment = 512

func pathUser(f web.FieldErrors, r *http.Request) (userID id.User) {
	f.RequiredGUID("userId", mux.Vars(r)["userId"], &userID)
	return userID
}

// readChange reads what every change by an admin comes with, but for its user.
func readChange(f web.FieldErrors, r *http.Request, by commands.Admin, reason string) admin.Change {
	c := admin.Change{Admin: by, Comment: reason}
	f.RequiredGUID("Idempotency-Key", r.Header.Get("Idempotency-Key"), &c.Key)
	checkReason(f, by, "reason", reason)
	return c
}

// checkReason demands one of staff, and not of a machine client.
func checkReason(f web.FieldErrors, by commands.Admin, field, reason string) {
	f.MaxLength(field, reason, maxComment)
	f.Check(by.Desk == nil || strings.TrimSpace(reason) != "", field, web.Required)
}

func writeChanged(w http.ResponseWriter, changed admin.Changed, err error) error {
	if err != nil {
		return err
	}
	if changed.Replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	return web.OK(w, wire.Changed{
		UserID: changed.User, Status: changed.Status, RevokedSessionsCount: len(changed.RevokedSessionIDs),
		RevokedSessionIDs: append([]id.Session{}, changed.RevokedSessionIDs...), ActiveSuccessorID: changed.ActiveSuccessorID,
		Undone: changed.Undone,
	})
}
