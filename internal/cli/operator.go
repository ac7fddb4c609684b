package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
)

// operator is who runs a command that works on the database itself.
type operator struct {
	AdminUserID string `env:"IDENTITY_ADMIN_USER_ID" placeholder:"GUID" help:"Your own id, for the audit."`
}

func (o operator) id() (admin id.User) {
	_ = admin.UnmarshalText([]byte(o.AdminUserID)) // it is optional here, and must not bar an emergency
	return admin
}

// audited puts a command on record before it runs, and again if it fails.
func (o operator) audited(
	ctx context.Context, operation events.Operation, parameters events.Parameters, run func(*app.Stores) error,
) func(*app.Stores) error {
	return func(stores *app.Stores) error {
		actor, access := events.Actor{Kind: events.Operator, ID: o.id()}, events.AdminAccessed{Operation: operation, Parameters: parameters}
		if err := stores.AuditQueue().Add(ctx, actor, thisTerminal(), access); err != nil {
			return fmt.Errorf("nothing was done, as it could not be audited: %w", err)
		}
		err := run(stores)
		if err != nil {
			access.Refusal = fault.Internal
			_ = stores.AuditQueue().Add(context.WithoutCancel(ctx), actor, thisTerminal(), access) // the attempt is on record already
		}
		return err
	}
}

// thisTerminal is what the machine says of itself. Nothing vouches for it.
func thisTerminal() events.Device {
	host, _ := os.Hostname()
	return events.Device{ID: cmp.Or(os.Getenv("SUDO_USER"), os.Getenv("USER"), fmt.Sprint("uid-", os.Getuid())) + "@" + host}
}
