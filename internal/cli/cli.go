// Package cli joins three programs into one command line: the server, the operator's commands and the clients of the API.
// The service never imports it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"pin.internal/identity/internal/cli/operator"
	"pin.internal/identity/internal/cli/remote"
	"pin.internal/identity/internal/cli/remote/bulk"
	"pin.internal/identity/internal/cli/server"
	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/defence"
)

type commandLine struct {
	Dev      server.Dev        `cmd:"" help:"Run the whole system on loopback, with its own Postgres and Kafka broker." example:"identity dev --data-dir /tmp/trial --listen 127.0.0.1:0"`
	Serve    server.Serve      `cmd:"" help:"Run the service on the stores that it is given." example:"identity serve --listen :8080 --issuer https://id.example.com --eventstore-url postgres"`
	Operator operator.Commands `embed:"" group:"On the database"`
	Remote   remote.Commands   `embed:"" group:"Through the API"`
	Messages messagesCommand   `cmd:"" help:"Print the built-in catalogue of all that customers read, to begin your own from." example:"identity messages > messages/de.toml"`
	Version  versionCommand    `cmd:"" help:"Print the version." example:"identity version"`
}

func newParser(cli *commandLine) *kong.Kong {
	return kong.Must(cli, kong.Name("identity"), kong.Description("PIN Identity: sign-in and sessions."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), cli.Remote.WithBulk(bulkActions()),
		kong.Vars{
			"country":         settings.DefaultCountry,
			"address_guesses": defence.DefaultPerAddress.String(), "guesses": defence.DefaultInAll.String(),
		},
		kong.Resolvers(kong.ResolverFunc(settings.FromFile)), kong.PostBuild(func(k *kong.Kong) error {
			addExamples(k.Model.Children)
			return nil
		}))
}

// bulkActions hands the admin's actions to the commands that call the API, which import nothing of the server.
func bulkActions() (all []bulk.Action) {
	for _, a := range admin.Actions {
		if b := a.Bulk; b.Command != "" {
			all = append(all, bulk.Action{
				Route: a.Route, Mode: a.Mode, Command: b.Command, Help: b.Help, Noun: b.Noun, Verb: b.Verb, Done: bulk.Outcome(b.Done),
			})
		}
	}
	return all
}

// addExamples ends each command's help with its example tag. A group shows the help of its first command.
func addExamples(commands []*kong.Node) {
	for _, c := range commands {
		if addExamples(c.Children); len(c.Children) > 0 {
			c.Detail = c.Children[0].Detail
		} else {
			c.Detail = strings.TrimSpace(c.Detail + " Example:\n\n  " + c.Tag.Get("example"))
		}
	}
}

// Main runs the subcommand that args name, and exits with 1 if it fails.
func Main(args []string) {
	parser := newParser(&commandLine{})
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(args[1:], "--help")
	case args[0] == "--version":
		args[0] = "version"
	}
	command, err := parser.Parse(args)
	parser.FatalIfErrorf(err)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command.BindTo(ctx, (*context.Context)(nil))
	if err := command.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "identity:", err)
		if errors.Is(err, remote.ErrNotWitnessed) {
			os.Exit(2)
		}
		os.Exit(1)
	}
}
