package remote

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/wire"
)

type replayUser struct {
	Whose  userChoice      `embed:""`
	At     terminal.Moment `required:"" placeholder:"TIME" help:"So long ago (24h, 7d), or a date or time, which means the end of that day, minute or second."`
	Output formatChoice    `embed:""`
}

func (r *replayUser) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connectForUser(ctx, r.Whose)
	if err != nil {
		return err
	}
	state, err := client.State(ctx, userID, terminal.RFC3339(r.At.Last()))
	if err != nil {
		return err
	}
	if err := printState(state, r.Output.Format); err != nil || state.ChainIntact {
		return err
	}
	return errChainBroken
}

func printState(state wire.State, format table.Format) error {
	switch format {
	case table.JSON:
		return terminal.PrintJSON(state)
	case table.CSV, table.JSONLines:
	case table.Table:
		fmt.Printf("User %s at %s: %s.\n\nDevices signed in:\n", state.UserID, terminal.LocalTime(state.At),
			strings.Join(state.Facts(terminal.LocalTime), "; "))
	}
	type row = wire.Session
	out := table.Printer[row]{Out: os.Stdout, Format: format, Columns: []table.Column[row]{
		{Name: "id", Title: "SESSION", Cell: func(s row) string { return s.ID.String() }},
		{Name: "familyId", Cell: func(s row) string { return s.FamilyID.String() }},
		{Name: "signedInAt", Cell: func(s row) string { return terminal.RFC3339(s.SignedInAt) }},
		{Name: "createdAt", Cell: func(s row) string { return terminal.RFC3339(s.CreatedAt) }},
		{Title: "SIGNED IN", Cell: func(s row) string { return terminal.LocalTime(s.SignedInAt) }},
		{Title: "LAST USED", Cell: func(s row) string { return terminal.LocalTime(s.CreatedAt) }},
		{Name: "platform", Title: "PLATFORM", Cell: func(s row) string { return string(s.Device.Platform) }},
		{Name: "deviceId", Cell: func(s row) string { return s.Device.ID }},
		{Name: "ipAddress", Title: "ADDRESS", Cell: func(s row) string { return s.Device.IPAddress }},
		{Name: "userAgent", Cell: func(s row) string { return s.Device.UserAgent }},
		{Title: "USER AGENT", Cell: func(s row) string { return fmt.Sprintf("%.36s", s.Device.UserAgent) }},
	}}
	return errors.Join(out.Page(state.Sessions), out.End())
}
