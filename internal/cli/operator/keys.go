package operator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/maintenance"
)

type keysCommand struct {
	Database server.Database `embed:""`
	Operator operator        `embed:""`

	List         listKeys        `cmd:"" help:"Show the signing keys." example:"identity keys list"`
	Rotate       rotateKeys      `cmd:"" help:"Replace the signing key, or every key, on running replicas." example:"identity keys rotate --wait 10m"`
	RotateMaster rotateMasterKey `cmd:"" help:"Wrap the keyring with a new master key." example:"IDENTITY_NEW_MASTER_KEY=$(cat new-master-key) identity keys rotate-master"`
}

type listKeys struct{}

func (*listKeys) Run(ctx context.Context, parent *keysCommand) error {
	list := func(stores *app.Database) error { return printKeys(stores.Keys) }
	return parent.Database.With(ctx, &settings.Check{}, audited(ctx, parent.Operator, events.ListKeys, nil, list))
}

type rotateKeys struct {
	Wait       time.Duration     `default:"5m" help:"How long the new key is published before it signs. Make it longer than any verifier's JWKS cache."`
	Emergency  bool              `help:"Drop every signing key at once. Access tokens stop working, and apps recover by refreshing. With --all, every session ends too."`
	All        bool              `help:"Replace every working key. Run it again to finish after an interruption."`
	EventStore server.EventStore `embed:""`
}

func (*rotateKeys) Help() string {
	return "Publishes a new key, lets it sign after --wait, and retires the old one when its tokens have expired. The replicas carry " +
		"that out, so the command returns at once. With --all it also rewrites the vault and the read models, and needs " +
		"IDENTITY_EVENTSTORE_URL."
}

func (r *rotateKeys) Run(ctx context.Context, parent *keysCommand) error {
	if r.Wait < 0 {
		return fmt.Errorf("--wait: %s is negative", r.Wait)
	}
	parameters := events.Parameters{"wait": r.Wait.String()}
	if r.Emergency {
		parameters = events.Parameters{"emergency": "true"}
	}
	if r.All {
		parameters["all"] = "true"
		return server.Log{Database: parent.Database, EventStore: r.EventStore}.With(ctx, &settings.Check{},
			audited(ctx, parent.Operator, events.RotateKeys, parameters,
				func(stores *app.Stores) error { return r.rotateAll(ctx, stores, parent.Operator) }))
	}
	rotate := func(stores *app.Database) (err error) {
		if !r.Emergency {
			err = stores.Keys.Rotate(ctx, r.Wait)
		} else if err = stores.Keys.RotateNow(ctx); err == nil {
			awaitReplicas()
		}
		if err != nil {
			return err
		}
		return printKeys(stores.Keys)
	}
	return parent.Database.With(ctx, &settings.Check{}, audited(ctx, parent.Operator, events.RotateKeys, parameters, rotate))
}

// awaitReplicas returns when every replica has reloaded its keys.
func awaitReplicas() { time.Sleep(2 * keyring.ReloadEvery) }

func (r *rotateKeys) rotateAll(ctx context.Context, stores *app.Stores, by operator) error {
	step, bar := "", terminal.NewProgress("")
	err := stores.NewKeyRotator().Run(ctx, maintenance.KeyRotation{
		Emergency: r.Emergency, Operator: by.id(), Wait: r.Wait, Settle: awaitReplicas, Progress: func(now string, share float64) {
			if now != step {
				bar.End()
				step, bar = now, terminal.NewProgress(now)
			}
			bar.Show(share)
		},
	})
	if bar.End(); err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		return fmt.Errorf("%w; run the same command again to finish", err)
	}
	fmt.Printf("Every working key is now of generation %d. Give your witnesses `identity ledger key --checkpoints`.\n",
		stores.Keys.Current().Number)
	return printKeys(stores.Keys)
}

type rotateMasterKey struct {
	NewMasterKey string `env:"IDENTITY_NEW_MASTER_KEY" secret:"" placeholder:"KEY" help:"The key for rotate-master: 32 random bytes in base64. Store it safely first."`
}

func (r *rotateMasterKey) Run(ctx context.Context, parent *keysCommand) error {
	c := &settings.Check{}
	master, err := keyring.ParseMasterKey(secret.Text(r.NewMasterKey))
	c.That("NEW_MASTER_KEY", err)
	return parent.Database.With(ctx, c, audited(ctx, parent.Operator, events.RotateMasterKey, nil, func(stores *app.Database) error {
		if err := stores.Keys.Rewrap(ctx, master); err != nil {
			return err
		}
		fmt.Println("The keyring is rewrapped. Running replicas go on working: restart each with the new\n" +
			"IDENTITY_MASTER_KEY before the next `keys rotate`. Older backups still need the old key.")
		return nil
	}))
}

func printKeys(keys *keyring.Keyring) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KID\tSTATE\tSIGNS FROM\tRETIRES")
	for _, key := range keys.Published() {
		state, retires := "published", "-"
		if key.ID == keys.Signer().ID {
			state = "signing"
		}
		if key.RetiresAt != nil {
			retires = key.RetiresAt.Format(time.RFC3339)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", key.ID, state, key.SignsFrom.Format(time.RFC3339), retires)
	}
	return table.Flush()
}
