package remote

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/alecthomas/kong"
	"github.com/google/uuid"

	"pin.internal/identity/internal/cli/remote/bulk"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/transfer/usersfile"
)

type usersCommand struct {
	Import importUsers `cmd:"" help:"Bring users in from Keycloak, Supabase Auth or a jsonl file." example:"identity users import ./realm-export --from keycloak --dry-run"`
	Export exportUsers `cmd:"" help:"Write every user as jsonl." example:"identity users export --include-secrets -o users.jsonl"`
	Move   moveUser    `cmd:"" help:"Move one account to another number, and end its sessions." example:"identity users move +79161234567 +79167654321 --reason \"Lost number\""`
	Reset  resetUsers  `cmd:"" help:"Clear their PINs, passwords and other factors, and end their sessions." example:"identity users reset --users-file wave.csv --reason \"Phishing wave\" --undo-since 2026-03-03T14:00:00Z"`
	// Plugins has the other bulk commands.
	kong.Plugins
}

type resetUsers struct {
	bulkChange
	UndoSince terminal.Moment `placeholder:"TIME" help:"Also take back what sessions have changed from this time on. A time in the file's undoSince column goes before it."`
}

func (c *resetUsers) Run(ctx context.Context, action bulk.Action) error {
	switch {
	case c.UndoSince.Start.After(time.Now()):
		return errors.New("--undo-since is in the future")
	case c.UndoSince.IsRelative && c.Resume != uuid.Nil:
		return errors.New("--undo-since now means a later time than it did: give the one that the interrupted run printed")
	}
	action.UndoSince = c.UndoSince.Start
	return c.run(ctx, action, usersfile.Options{UndoSince: c.timeIn})
}

func (c *resetUsers) timeIn(cell string) (time.Time, error) {
	m, err := terminal.ParseMoment(cell, time.Now())
	switch {
	case cell == "" && !c.UndoSince.Start.IsZero():
		return c.UndoSince.Start, nil
	case cell == "":
		return time.Time{}, errors.New("undoSince is empty: fill it in, or give --undo-since for such rows")
	case err != nil || m.IsRelative:
		return time.Time{}, fmt.Errorf("undoSince: %.60q is not a time such as 2026-03-03T14:30:00Z or 03.03.2026 14:30", cell)
	case m.Start.After(time.Now()):
		return time.Time{}, errors.New("undoSince is in the future")
	}
	return m.Start, nil
}
