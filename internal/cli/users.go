package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/cli/bulk"
	"pin.internal/identity/internal/cli/usersfile"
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

func (c *blockUsers) Run(ctx context.Context) error {
	return c.run(ctx, bulk.Block, usersfile.Options{})
}
func (c *unblockUsers) Run(ctx context.Context) error {
	return c.run(ctx, bulk.Unblock, usersfile.Options{})
}
func (c *eraseUsers) Run(ctx context.Context) error {
	return c.run(ctx, bulk.Erase, usersfile.Options{})
}
func (c *holdUsers) Run(ctx context.Context) error { return c.run(ctx, bulk.Hold, usersfile.Options{}) }
func (c *releaseUsers) Run(ctx context.Context) error {
	return c.run(ctx, bulk.Release, usersfile.Options{})
}

type resetUsers struct {
	bulkChange
	UndoSince moment `placeholder:"TIME" help:"Also take back what sessions have changed from this time on. A time in the file's undoSince column goes before it."`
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
	return c.run(ctx, action, usersfile.Options{UndoSince: c.timeIn})
}

func (c *resetUsers) timeIn(cell string) (time.Time, error) {
	m, err := parseMoment(cell, time.Now())
	switch {
	case cell == "" && !c.UndoSince.start.IsZero():
		return c.UndoSince.start, nil
	case cell == "":
		return time.Time{}, errors.New("undoSince is empty: fill it in, or give --undo-since for such rows")
	case err != nil || m.isRelative:
		return time.Time{}, fmt.Errorf("undoSince: %.60q is not a time such as 2026-03-03T14:30:00Z or 03.03.2026 14:30", cell)
	case m.start.After(time.Now()):
		return time.Time{}, errors.New("undoSince is in the future")
	}
	return m.start, nil
}
