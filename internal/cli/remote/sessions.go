package remote

import (
	"context"

	"pin.internal/identity/internal/cli/remote/bulk"
	"pin.internal/identity/internal/transfer/usersfile"
)

type sessionsCommand struct {
	Revoke revokeCommand `cmd:"" help:"Revoke the sessions of the users in a file." example:"identity sessions revoke --users-file wave.csv --reason \"Phishing wave\""`
}

type revokeCommand struct {
	bulkChange
	AllSessions bool `help:"Revoke every session of each user, even if the file has a sessionId column."`
}

func (r *revokeCommand) Help() string {
	return "If the file has a sessionId column, only those devices are signed out. " + r.bulkChange.Help()
}

func (r *revokeCommand) Run(ctx context.Context, action bulk.Action) error {
	return r.run(ctx, action, usersfile.Options{Sessions: !r.AllSessions})
}
