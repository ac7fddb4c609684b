package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/platform/wait"
	"pin.internal/identity/internal/relay"
)

const queueLookEvery = 200 * time.Millisecond

type kafkaCommand struct {
	Republish republishCommand `cmd:"" help:"Publish every user to the users topic again." example:"identity kafka republish"`
}

type republishCommand struct {
	Log      server.Log `embed:""`
	Operator operator   `embed:""`
}

func (*republishCommand) Help() string {
	return "Use it after the topic was deleted, or for a new consumer that needs every user. It queues the messages, and a running " +
		"replica sends them."
}

func (r *republishCommand) Run(ctx context.Context) error {
	return r.Log.With(ctx, &settings.Check{}, audited(ctx, r.Operator, events.RepublishUsers, nil, func(stores *app.Stores) error {
		if has, err := stores.Receivers.HasKafka(ctx); err != nil || !has {
			return cmp.Or(err, errors.New("the service runs without Kafka: set IDENTITY_KAFKA_BROKERS, and restart every replica first"))
		}
		bar := terminal.NewProgress("Reading the log")
		users, err := stores.Outbox.Republish(ctx, bar.Show)
		bar.End()
		if err != nil {
			return err
		}
		fmt.Printf("Queued %s. The replicas send them, even if you stop waiting now.\n", typed.Counted(users, "user"))
		if err := awaitKafka(ctx, stores.Receivers.Queue); err != nil {
			return err
		}
		fmt.Println("Kafka has them all.")
		return nil
	}))
}

func awaitKafka(ctx context.Context, queue relay.Queue) error {
	for ; ; wait.For(ctx, queueLookEvery) {
		waiting, _, waitingErr := queue.ForKafka(ctx)
		refused, refusedErr := queue.RefusedByKafka(ctx)
		running, runningErr := subscription.IsRunning(ctx, queue.DB, subscription.Relay)
		switch err := cmp.Or(waitingErr, refusedErr, runningErr); {
		case err != nil:
			return err
		case waiting > 0 && !running:
			return errors.New("no replica runs the relay: they are sent once `identity serve` runs")
		case waiting > 0:
		case len(refused) > 0:
			return fmt.Errorf("the broker refuses %s: see `identity status`", typed.Counted(len(refused), "message"))
		default:
			return nil
		}
	}
}
