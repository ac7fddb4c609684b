package httpapi

import (
	"context"
	"net/http"

	"github.com/gorilla/mux"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
)

const maxComment = 512

func (f findings) pathUser(r *http.Request) (userID id.User) {
	f.requiredGUID("userId", mux.Vars(r)["userId"], &userID)
	return userID
}

// change reads what every change by an admin comes with, but for its user.
func (f findings) change(r *http.Request, admin commands.Admin, reason string) commands.Change {
	c := commands.Change{Admin: admin, Comment: reason}
	f.requiredGUID("Idempotency-Key", r.Header.Get("Idempotency-Key"), &c.Key)
	f.maxLength("reason", reason, maxComment)
	return c
}

// audited answers with what read returns, once the access is on record.
func audited[Body any](
	ctx context.Context, a *API, w http.ResponseWriter, admin commands.Admin, access events.AdminAccessed, read func() (Body, error),
) error {
	var body Body
	if err := a.Commands.Audited(ctx, admin, access, func(*events.AdminAccessed) (err error) {
		body, err = read()
		return err
	}); err != nil {
		return err
	}
	return ok(w, body)
}

type changedBody struct {
	UserID               id.User       `json:"userId"`
	Status               events.Status `json:"status"`
	RevokedSessionsCount int           `json:"revokedSessionsCount"`
	RevokedSessionIDs    []id.Session  `json:"revokedSessionIds"`
	ActiveSuccessorID    id.Session    `json:"activeSuccessorId,omitzero"`
}

func writeChanged(w http.ResponseWriter, changed commands.Changed, err error) error {
	if err != nil {
		return err
	}
	if changed.Replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	return ok(w, changedBody{
		UserID: changed.User, Status: changed.Status, RevokedSessionsCount: len(changed.RevokedSessionIDs),
		RevokedSessionIDs: append([]id.Session{}, changed.RevokedSessionIDs...), ActiveSuccessorID: changed.ActiveSuccessorID,
	})
}
