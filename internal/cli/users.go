package cli

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/cli/bulk"
)

type usersCommand struct {
	Import  importUsers  `cmd:"" help:"Bring users in from Keycloak, Supabase Auth or a jsonl file."`
	Export  exportUsers  `cmd:"" help:"Write every user as jsonl."`
	Block   blockUsers   `cmd:"" help:"Bar the users in a file from signing in, and end their sessions."`
	Unblock unblockUsers `cmd:"" help:"Lift their blocks."`
	Reset   resetUsers   `cmd:"" help:"Clear their PINs, passwords and other factors, and end their sessions."`
	Erase   eraseUsers   `cmd:"" help:"Erase them for good, except those under a legal hold."`
	Hold    holdUsers    `cmd:"" help:"Place a legal hold on them. Needs the scope ledger:hold."`
	Release releaseUsers `cmd:"" help:"Release their legal holds. Needs the scope ledger:hold."`
}

func (*usersCommand) Help() string { return new(resetUsers).Help() }

type (
	blockUsers   struct{ bulkChange }
	unblockUsers struct{ bulkChange }
	eraseUsers   struct{ bulkChange }
	holdUsers    struct{ bulkChange }
	releaseUsers struct{ bulkChange }
)

func (*blockUsers) Help() string   { return bulkHelp("users block", "") }
func (*unblockUsers) Help() string { return bulkHelp("users unblock", "") }
func (*eraseUsers) Help() string   { return bulkHelp("users erase", "") }
func (*holdUsers) Help() string    { return bulkHelp("users hold", "") }
func (*releaseUsers) Help() string { return bulkHelp("users release", "") }

func (c *blockUsers) Run(ctx context.Context) error   { return c.run(ctx, bulk.Block, false) }
func (c *unblockUsers) Run(ctx context.Context) error { return c.run(ctx, bulk.Unblock, false) }
func (c *eraseUsers) Run(ctx context.Context) error   { return c.run(ctx, bulk.Erase, false) }
func (c *holdUsers) Run(ctx context.Context) error    { return c.run(ctx, bulk.Hold, false) }
func (c *releaseUsers) Run(ctx context.Context) error { return c.run(ctx, bulk.Release, false) }

type resetUsers struct {
	bulkChange
	UndoSince moment `placeholder:"TIME" help:"Also take back each change of number, name, email or two-factor from this time on."`
}

func (*resetUsers) Help() string {
	return bulkHelp("users reset", " --undo-since 2026-03-03T14:00:00Z")
}

func (c *resetUsers) Run(ctx context.Context) error {
	switch {
	case c.UndoSince.start.After(time.Now()):
		return errors.New("--undo-since is in the future")
	case c.UndoSince.isRelative && c.Resume != uuid.Nil:
		return errors.New("--undo-since now means a later time than it did: give the one that the interrupted run printed")
	}
	action := bulk.Reset
	action.UndoSince = c.UndoSince.start
	return c.run(ctx, action, false)
}
