package operator

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pin.internal/identity/internal/app"
	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/relay"
)

type webhooksCommand struct {
	Database server.Database `embed:""`
	Operator operator        `embed:""`

	Add    addWebhook    `cmd:"" help:"Register an endpoint and print its secret, once." example:"identity webhooks add crm https://crm.example.com/hooks --topic users"`
	List   listWebhooks  `cmd:"" help:"Print the webhooks as JSON." example:"identity webhooks list"`
	Rotate rotateWebhook `cmd:"" help:"Replace a webhook's secret." example:"identity webhooks rotate crm --overlap 1h"`
	Resume resumeWebhook `cmd:"" help:"Send to a webhook again after it has answered 410." example:"identity webhooks resume crm"`
	Remove removeWebhook `cmd:"" help:"Remove a webhook, and the messages that wait for it." example:"identity webhooks remove crm"`
	Test   testWebhook   `cmd:"" help:"Have a replica send a webhook one message, and say what came of it." example:"identity webhooks test crm"`
	Replay replayWebhook `cmd:"" help:"Send a webhook its messages since a time again." example:"identity webhooks replay crm --from 24h"`
}

func (c *webhooksCommand) with(
	ctx context.Context, operation events.Operation, parameters events.Parameters, use func(relay.Receivers) error,
) error {
	return c.Database.With(ctx, &settings.Check{}, audited(ctx, c.Operator, operation, parameters, func(stores *app.Database) error {
		return use(stores.Receivers)
	}))
}

type webhookName struct {
	Name string `arg:"" help:"The webhook's name."`
}

func (w webhookName) parameters() events.Parameters { return events.Parameters{"webhook": w.Name} }

func (w webhookName) printSecret(signing secret.Text, err error) error {
	if err != nil {
		return err
	}
	return terminal.PrintJSON(map[string]string{"name": w.Name, "secret": signing.Reveal()})
}

type addWebhook struct {
	webhookName
	URL   string   `arg:"" name:"url" help:"Where its messages are posted."`
	Topic []string `sep:"none" placeholder:"TOPIC" help:"sign-ins, users or security. May be repeated. By default it gets all three."`
}

func (a *addWebhook) Run(ctx context.Context, parent *webhooksCommand) error {
	parameters := a.parameters()
	if parameters["pushTo"] = clients.OriginOf(a.URL); a.Topic != nil { // the rest of a URL may be a secret
		parameters["topics"] = strings.Join(a.Topic, " ")
	}
	return parent.with(ctx, events.AddWebhook, parameters, func(receivers relay.Receivers) error {
		return a.printSecret(receivers.AddWebhook(ctx, a.Name, a.URL, a.Topic))
	})
}

type listWebhooks struct{}

func (*listWebhooks) Run(ctx context.Context, parent *webhooksCommand) error {
	return parent.with(ctx, events.ListWebhooks, nil, func(receivers relay.Receivers) error {
		all, err := receivers.Webhooks(ctx)
		if err != nil {
			return err
		}
		return terminal.PrintJSON(all)
	})
}

type rotateWebhook struct {
	webhookName
	overlapFlag
}

func (r *rotateWebhook) Run(ctx context.Context, parent *webhooksCommand) error {
	parameters := r.parameters()
	if err := r.check(); err != nil {
		return err
	} else if r.Overlap > 0 {
		parameters["overlap"] = r.Overlap.String()
	}
	return parent.with(ctx, events.RotateWebhook, parameters, func(receivers relay.Receivers) error {
		return r.printSecret(receivers.RotateWebhook(ctx, r.Name, r.Overlap))
	})
}

type resumeWebhook struct{ webhookName }

func (r *resumeWebhook) Run(ctx context.Context, parent *webhooksCommand) error {
	return parent.with(ctx, events.ResumeWebhook, r.parameters(), func(receivers relay.Receivers) error {
		wasPaused, err := receivers.ResumeWebhook(ctx, r.Name)
		if err == nil && wasPaused {
			fmt.Printf("Resumed %s. A running replica sends the messages that wait for it.\n", r.Name)
		} else if err == nil {
			fmt.Printf("%s is not paused.\n", r.Name)
		}
		return err
	})
}

type removeWebhook struct{ webhookName }

func (r *removeWebhook) Run(ctx context.Context, parent *webhooksCommand) error {
	return parent.with(ctx, events.RemoveWebhook, r.parameters(), func(receivers relay.Receivers) error {
		dropped, err := receivers.RemoveWebhook(ctx, r.Name)
		if err == nil {
			fmt.Printf("Removed %s, with %s that waited.\n", r.Name, typed.Counted(dropped, "message"))
		}
		return err
	})
}

type testWebhook struct{ webhookName }

func (t *testWebhook) Run(ctx context.Context, parent *webhooksCommand) error {
	return parent.with(ctx, events.TestWebhook, t.parameters(), func(receivers relay.Receivers) error {
		err := receivers.TestWebhook(ctx, t.Name)
		if err == nil {
			fmt.Printf("%s has taken a message of the type webhook.test.\n", t.Name)
		}
		return err
	})
}

type replayWebhook struct {
	webhookName
	From       terminal.Moment   `required:"" placeholder:"TIME" help:"Such as 2026-03-03, or 24h for that long ago."`
	EventStore server.EventStore `embed:""`
}

func (*replayWebhook) Help() string {
	return "It reads the whole log, and queues the messages under their own ids. A running replica sends them."
}

func (r *replayWebhook) Run(ctx context.Context, parent *webhooksCommand) error {
	parameters := r.parameters()
	parameters["from"] = r.From.Start.UTC().Format(time.RFC3339)
	replay := func(stores *app.Stores) error {
		bar := terminal.NewProgress("Reading the log")
		messages, err := stores.Outbox.Replay(ctx, r.Name, r.From.Start, bar.Show)
		if bar.End(); err == nil {
			fmt.Printf("Queued %s. `identity status` says if they do not arrive.\n", typed.Counted(messages, "message"))
		}
		return err
	}
	return server.Log{Database: parent.Database, EventStore: r.EventStore}.With(ctx, &settings.Check{},
		audited(ctx, parent.Operator, events.ReplayWebhook, parameters, replay))
}
