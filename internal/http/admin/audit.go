package admin

import (
	"context"
	"net/http"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/web"
)

// audited answers with what read returns, once the access is on record.
func audited[Body any](
	ctx context.Context, a *api, w http.ResponseWriter, admin commands.Admin, access events.AdminAccessed, read func() (Body, error),
) error {
	var body Body
	if err := a.Commands.Audited(ctx, admin, access, func(*events.AdminAccessed) (err error) {
		body, err = read()
		return err
	}); err != nil {
		return err
	}
	return web.OK(w, body)
}
