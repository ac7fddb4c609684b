// Package cli is the command line: one type for each subcommand, and the settings that they share.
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

	"pin.internal/identity/internal/auth/sms"
)

type commandLine struct {
	Dev      devCommand       `cmd:"" help:"Run the whole system on loopback, with its own Postgres and Kafka broker." example:"identity dev --data-dir /tmp/trial --listen 127.0.0.1:0"`
	Serve    serveCommand     `cmd:"" help:"Run the service on the stores that it is given." example:"identity serve --listen :8080 --issuer https://id.example.com --eventstore-url postgres"`
	Operator operatorCommands `embed:"" group:"On the database"`
	Remote   remoteCommands   `embed:"" group:"Through the API"`
	Version  versionCommand   `cmd:"" help:"Print the version." example:"identity version"`
}

// operatorCommands are the subcommands that work on the database itself.
type operatorCommands struct {
	Migrate     migrateCommand     `cmd:"" help:"Bring the database's schema up to date." example:"identity migrate"`
	Status      statusCommand      `cmd:"" help:"Check each dependency, the lags and the keys." example:"identity status"`
	Clients     clientsCommand     `cmd:"" help:"Manage the machines that may call the service."`
	Keys        keysCommand        `cmd:"" help:"Manage the service's keys."`
	Archive     archiveCommand     `cmd:"" help:"Move the old part of the log out of Postgres."`
	Projections projectionsCommand `cmd:"" help:"Maintain the read models."`
	Restore     restoreCommand     `cmd:"" help:"Make the service safe after its database has gone back in time." example:"identity restore --dry-run"`
	Tree        treeCommand        `cmd:"" help:"Maintain the Merkle tree that proves the log."`
	Kafka       kafkaCommand       `cmd:"" help:"Maintain the Kafka topics."`
	Damage      damageCommand      `cmd:"" help:"See and acknowledge the streams that hold a bad event."`
}

// remoteCommands are the subcommands that call the API.
type remoteCommands struct {
	Sessions sessionsCommand `cmd:"" help:"Revoke sessions in bulk, through the API."`
	Users    usersCommand    `cmd:"" help:"Import, export, block, reset, erase or hold users in bulk, through the API."`
	Ledger   ledgerCommand   `cmd:"" help:"Investigate what happened to an account, and who else it happened to."`
	Console  consoleCommand  `cmd:"" help:"Open the ledger as a read-only web page." example:"identity console --port 8090"`
}

func newParser(cli *commandLine) *kong.Kong {
	return kong.Must(cli, kong.Name("identity"), kong.Description("PIN Identity: sign-in and sessions."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"russian_sms": string(sms.RussianTemplate), "country": defaultCountry},
		kong.Resolvers(kong.ResolverFunc(secretFromFile)), kong.PostBuild(func(k *kong.Kong) error {
			addExamples(k.Model.Children)
			return nil
		}))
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
		if errors.Is(err, errNotWitnessed) {
			os.Exit(2)
		}
		os.Exit(1)
	}
}
