package operator

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
	Resume resumeWebhook `cmd:"" help:"Send to a paused webhook again." example:"identity webhooks resume crm"`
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
	secretFlags
}

// wanted returns the webhook, and whether the operator has chosen its key.
func (a *addWebhook) wanted(folder string) (_ *relay.Webhook, isChosen bool, _ error) {
	w, invalid := relay.NewWebhook(a.Name, a.URL, a.Topic)
	chosen, err := a.read(folder)
	if chosen != "" {
		w.Key, err = relay.WebhookKey(chosen)
	}
	return w, chosen != "", errors.Join(invalid, a.about(err))
}

// given returns what the audit says of a URL and of topics. It keeps only the origin, since the rest of a URL may be a secret.
func (w webhookName) given(url string, topics []string) events.Parameters {
	parameters := events.Parameters{"webhook": w.Name, "pushTo": clients.OriginOf(url), "topics": strings.Join(topics, " ")}
	maps.DeleteFunc(parameters, func(_, value string) bool { return value == "" })
	return parameters
}

func (a *addWebhook) Run(ctx context.Context, parent *webhooksCommand) error {
	return parent.with(ctx, events.AddWebhook, a.given(a.URL, a.Topic), func(receivers relay.Receivers) error {
		w, isChosen, err := a.wanted("")
		if err != nil {
			return err
		}
		signing, err := receivers.AddWebhook(ctx, w)
		if err == nil && isChosen {
			return terminal.PrintJSON(map[string]string{"name": a.Name})
		}
		return a.printSecret(signing, err)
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

func (w webhookName) rotated(overlap time.Duration) events.Parameters {
	parameters := w.parameters()
	if overlap > 0 {
		parameters["overlap"] = overlap.String()
	}
	return parameters
}

func (r *rotateWebhook) Run(ctx context.Context, parent *webhooksCommand) error {
	if err := r.check(); err != nil {
		return err
	}
	return parent.with(ctx, events.RotateWebhook, r.rotated(r.Overlap), func(receivers relay.Receivers) error {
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
