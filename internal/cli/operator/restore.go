package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/maintenance/recovery"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/platform/typed"
)

// justRestored is how long running the command again is taken for a repeat.
const justRestored = time.Hour

type restoreCommand struct {
	DryRun bool              `help:"Show what is lost, and change nothing."`
	Yes    bool              `help:"Do not ask first."`
	Output terminal.NonEmpty `short:"o" placeholder:"FILE" help:"Where to list what needs a person. By default restore-TIME.csv."`

	Issuer   string       `env:"IDENTITY_ISSUER" placeholder:"URL" help:"The service's public URL, as the replicas have it. Required."`
	Log      server.Log   `embed:""`
	Kafka    server.Kafka `embed:""`
	Operator operator     `embed:""`
}

func (*restoreCommand) Help() string {
	return "For after a backup was loaded, or a failover lost writes. It signs everyone out, and may be interrupted and run again."
}

func (r *restoreCommand) Run(ctx context.Context) error {
	c := &settings.Check{}
	kafka := r.Kafka.Check(c)
	c.Given("ISSUER", r.Issuer, "want the service's public URL")
	path := cmp.Or(string(r.Output), "restore-"+time.Now().UTC().Format("20060102T150405Z")+".csv")
	if err := terminal.CheckUnused(path); err != nil {
		return err
	}
	return r.Log.With(ctx, c, func(stores *app.Stores) error {
		record := stores.NewRecord(kafka, r.Issuer)
		if needed, err := r.plan(ctx, stores, record); err != nil || !needed {
			return err
		}
		if r.DryRun {
			fmt.Println("This was a dry run: nothing was changed.")
			return nil
		}
		if !r.Yes && !terminal.Confirm(ctx, "Start a new tree, sign everyone out, and repeat what the record holds?") {
			return errors.New("nothing was changed")
		}
		restore := func(stores *app.Stores) error { return r.restore(ctx, stores, record, path) }
		return audited(ctx, r.Operator, events.Restore, nil, restore)(stores)
	})
}

func (r *restoreCommand) plan(ctx context.Context, stores *app.Stores, record recovery.Record) (needed bool, _ error) {
	state, err := recovery.ReadState(ctx, stores.DB)
	if err := cmp.Or(err, stores.CheckClock(ctx)); err != nil {
		return false, err
	}
	loss, err := record.Compare(ctx)
	if err != nil {
		return false, err
	}
	if state.Behind && loss.Through.IsZero() && !loss.Gap {
		return false, errors.New(reachOf(loss))
	}
	if loss.IsEmpty() && !loss.Gap && !state.Behind && time.Since(state.RestoredAt) < justRestored {
		fmt.Printf("This database was restored at %s, and has lost nothing since.\n", terminal.LocalTime(state.RestoredAt))
		return false, nil
	}
	leftovers, err := stores.NewRestorer().Plan(ctx, loss)
	if err != nil {
		return false, err
	}
	fmt.Println(reachOf(loss))
	if !loss.Unrecorded {
		fmt.Printf("The database lacks changes to %s and %s. To be left for a person: %s.\n", typed.Counted(len(loss.Accounts), "account"),
			typed.Counted(len(loss.Clients), "client"), typed.Counted(len(leftovers), "matter"))
	}
	if !r.DryRun {
		return true, nil
	}
	return true, printLeftovers(os.Stdout, table.Table, leftovers)
}

func reachOf(loss recovery.Loss) string {
	if loss.Unrecorded {
		return "Without Kafka there is no recovery record. Every session will end, but no lost change can be found or repeated: " +
			"a blocked or erased account is back, and so is an old PIN, password, number or client's secret."
	} else if loss.Through.IsZero() {
		return "The record holds nothing of this deployment. Check IDENTITY_ISSUER and IDENTITY_KAFKA_BROKERS."
	}
	begins := "from the database's own time"
	if loss.Gap {
		begins = "only from " + terminal.LocalTime(loss.From)
	}
	return fmt.Sprintf("The record reaches %s through %s. It knows of no change outside that time, and of no name or email.",
		begins, terminal.LocalTime(loss.Through))
}

func (r *restoreCommand) restore(ctx context.Context, stores *app.Stores, record recovery.Record, path string) error {
	var gap bool
	err := stores.NewRestorer().Run(ctx, maintenance.Restore{
		Record: record, Operator: r.Operator.id(), Settle: awaitReplicas, Progress: func(step string) { fmt.Println(step + "...") },
		Report: func(loss recovery.Loss, leftovers []maintenance.Leftover) error {
			gap = loss.Gap || loss.Through.IsZero()
			fmt.Printf("Left for a person: %s, in %s.\n", typed.Counted(len(leftovers), "matter"), path)
			return terminal.WriteWhole(path, func(out io.Writer) error { return printLeftovers(out, table.CSV, leftovers) })
		},
	})
	if err != nil {
		return fmt.Errorf("%w; the service stays closed: run the command again to finish", err)
	}
	fmt.Println("The service is open. Give your witnesses the reason, and `identity ledger key --checkpoints`.")
	if record.Kafka.IsOff() {
		return errors.New("there is no recovery record, so no lost change was repeated: see docs/runbooks.md#without-a-record")
	} else if gap {
		return errors.New("the record does not reach back to the database's time, so other lost changes may not have been repeated")
	}
	return nil
}

func printLeftovers(out io.Writer, format table.Format, leftovers []maintenance.Leftover) error {
	type row = maintenance.Leftover
	return (&table.Printer[row]{Out: out, Format: format, Columns: []table.Column[row]{
		{Name: "userId", Title: "USER", Cell: func(l row) string { return terminal.UnlessZero(l.User) }},
		{Name: "clientId", Title: "CLIENT", Cell: func(l row) string { return l.Client }},
		{Name: "need", Title: "WHAT IS LEFT", Cell: func(l row) string { return l.Need }},
	}}).Page(leftovers)
}
