package cli

import (
	"context"

	"pin.internal/identity/internal/cli/bulk"
	"pin.internal/identity/internal/cli/usersfile"
)

type sessionsCommand struct {
	Revoke revokeCommand `cmd:"" help:"Revoke the sessions of the users in a file."`
}

func (*sessionsCommand) Help() string { return new(revokeCommand).Help() }

type revokeCommand struct {
	Bulk        bulkChange `embed:""`
	AllSessions bool       `help:"Revoke every session of each user, even if the file has a sessionId column."`
}

func (*revokeCommand) Help() string {
	return "If the file has a sessionId column, only those devices are signed out. " + bulkHelp("sessions revoke", "")
}

func (r *revokeCommand) Run(ctx context.Context) error {
	return r.Bulk.run(ctx, bulk.Revoke, usersfile.Options{Sessions: !r.AllSessions})
}
