// Package operator holds the subcommands that work on the database itself, and so need no running replica.
package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
)

// Commands are the subcommands that work on the database itself.
type Commands struct {
	Migrate     migrateCommand     `cmd:"" help:"Bring the database's schema up to date." example:"identity migrate"`
	Status      statusCommand      `cmd:"" help:"Check each dependency, the lags and the keys." example:"identity status"`
	Clients     clientsCommand     `cmd:"" help:"Manage the machines and apps that may call the service."`
	Webhooks    webhooksCommand    `cmd:"" help:"Manage the endpoints that get the topics' messages over HTTP."`
	Apply       applyCommand       `cmd:"" help:"Make the clients and webhooks match a YAML file." example:"identity apply production.yaml --dry-run"`
	Keys        keysCommand        `cmd:"" help:"Manage the service's keys."`
	Archive     archiveCommand     `cmd:"" help:"Move the old part of the log out of Postgres."`
	Projections projectionsCommand `cmd:"" help:"Maintain the read models."`
	Restore     restoreCommand     `cmd:"" help:"Make the service safe after its database has gone back in time." example:"identity restore --dry-run"`
	Tree        treeCommand        `cmd:"" help:"Maintain the Merkle tree that proves the log."`
	Kafka       kafkaCommand       `cmd:"" help:"Maintain the Kafka topics."`
	Damage      damageCommand      `cmd:"" help:"See and acknowledge the streams that hold a bad event."`
}

// operator is who runs a command that works on the database itself.
type operator struct {
	AdminUserID string `env:"IDENTITY_ADMIN_USER_ID" placeholder:"GUID" help:"Your own id, for the audit."`
}

func (o operator) id() (admin id.User) {
	_ = admin.UnmarshalText([]byte(o.AdminUserID)) // it is optional here, and must not bar an emergency
	return admin
}

func (o operator) actor() events.Actor { return events.Actor{Kind: events.Operator, ID: o.id()} }

// allOrNothing lists the commands that have changed nothing if they fail.
var allOrNothing = []events.Operation{
	events.AddClient, events.UpdateClient, events.RotateClient, events.RemoveClient, events.ApplyFile,
	events.RotateMasterKey, events.RestartTree, events.AcknowledgeDamage,
	events.AddWebhook, events.RotateWebhook, events.ResumeWebhook, events.RemoveWebhook, events.TestWebhook,
}

// audited puts a command on record before it runs. If it fails, that is a refusal: in place of the change, or after a part of it.
func audited[Stores interface{ AuditQueue() journal.AuditQueue }](
	ctx context.Context, o operator, operation events.Operation, parameters events.Parameters, run func(Stores) error,
) func(Stores) error {
	return func(stores Stores) error {
		actor, access := o.actor(), events.AdminAccessed{Operation: operation, Parameters: parameters}
		queue, atomic, wait := stores.AuditQueue(), slices.Contains(allOrNothing, operation), time.Duration(0)
		if atomic {
			wait = time.Minute
		}
		settle, err := queue.Hold(ctx, actor, thisTerminal(), access, wait)
		if err != nil {
			return fmt.Errorf("nothing was done, as it could not be audited: %w", err)
		}
		err = run(stores)
		_, unprinted := errors.AsType[*fs.PathError](err)
		if err != nil && atomic && !unprinted && !database.IsOutage(err) && ctx.Err() == nil {
			settle(fault.Validation)
			return err
		}
		if err == nil || atomic {
			settle("")
		}
		if err != nil {
			access.Refusal = fault.Internal
			_ = queue.Add(context.WithoutCancel(ctx), actor, thisTerminal(), access) // the attempt is on record already
		}
		return err
	}
}

// thisTerminal is what the machine says of itself. Nothing vouches for it.
func thisTerminal() events.Device {
	host, _ := os.Hostname()
	return events.Device{ID: cmp.Or(os.Getenv("SUDO_USER"), os.Getenv("USER"), fmt.Sprint("uid-", os.Getuid())) + "@" + host}
}
