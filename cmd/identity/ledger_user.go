package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/apiclient"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger"
	"pin.internal/identity/internal/report"
)

type showTimeline struct {
	Whose  userChoice   `embed:""`
	When   period       `embed:""`
	Output formatChoice `embed:""`
}

func (*showTimeline) Help() string {
	return "Example:\n\n  identity ledger timeline +79161234567 --from 2026-03-03 --to 2026-03-03"
}

func (s *showTimeline) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connect(ctx, s.Whose, true)
	if err != nil {
		return err
	}
	type row = ledger.Entry
	return printPages(ctx, client, "/ledger/users/"+userID+"/timeline", s.When.query(), &report.Printer[row]{
		Out: os.Stdout, Format: s.Output.Format, Columns: slices.Concat([]report.Column[row]{
			{Name: "eventId", Cell: func(e row) string { return e.EventID.String() }},
			{Name: "occurredAt", Cell: func(e row) string { return rfc3339(e.OccurredAt) }},
			{Name: "until", Cell: func(e row) string { return rfc3339(e.Until) }},
			{Title: "TIME", Cell: func(e row) string { return localTime(e.OccurredAt) }},
			{Name: "type", Cell: func(e row) string { return e.Type }},
			{Name: "summary", Title: "WHAT", Cell: func(e row) string { return e.Summary }},
			{Name: "sessionId", Cell: func(e row) string { return unlessZero(e.SessionID) }},
			{Name: "familyId", Cell: func(e row) string { return unlessZero(e.FamilyID) }},
			{Title: "DEVICE", Cell: func(e row) string { return fmt.Sprintf("%.8s", unlessZero(e.FamilyID)) }},
		}, deviceColumns(func(e row) ledger.Device { return e.Device }), []report.Column[row]{
			{Name: "actorId", Cell: func(e row) string { return unlessZero(e.Actor.ID) }},
			{Name: "traceId", Title: "TRACE", Cell: func(e row) string { return e.TraceID }},
			{Name: "comment", Cell: func(e row) string { return e.Comment }},
			{Title: "NOTE", Cell: note},
		}),
	})
}

func deviceColumns[Row any](device func(Row) ledger.Device) []report.Column[Row] {
	return []report.Column[Row]{
		{Name: "platform", Title: "PLATFORM", Cell: func(r Row) string { return string(device(r).Platform) }},
		{Name: "deviceId", Cell: func(r Row) string { return device(r).ID }},
		{Name: "ipAddress", Title: "ADDRESS", Cell: func(r Row) string { return device(r).IPAddress }},
		{Name: "userAgent", Cell: func(r Row) string { return device(r).UserAgent }},
		{Title: "USER AGENT", Cell: func(r Row) string { return fmt.Sprintf("%.36s", device(r).UserAgent) }},
	}
}

func note(e ledger.Entry) string {
	switch {
	case e.Count > 1:
		return "until " + localTime(e.Until)
	case e.Actor.Kind == events.Admin:
		return strings.TrimSuffix("by "+e.Actor.ID.String()+": "+e.Comment, ": ")
	default:
		return e.Comment
	}
}

type replayUser struct {
	Whose  userChoice   `embed:""`
	At     moment       `required:"" placeholder:"TIME" help:"A time, so long ago (24h, 7d), or a date, which means its end."`
	Output formatChoice `embed:""`
}

func (*replayUser) Help() string {
	return "Example:\n\n  identity ledger replay +79161234567 --at \"2026-03-03 14:30\""
}

func (r *replayUser) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connect(ctx, r.Whose, true)
	if err != nil {
		return err
	}
	at := r.At.end()
	if r.At.isDay {
		at = at.Add(-time.Microsecond)
	}
	state, err := apiclient.Call[ledger.State](ctx, client, getRequest("/ledger/users/"+userID+"/state", url.Values{"at": {rfc3339(at)}}))
	if err != nil {
		return err
	}
	if err := printState(state, r.Output.Format); err != nil || state.ChainIntact {
		return err
	}
	return errChainBroken
}

func printState(state ledger.State, format report.Format) error {
	switch format {
	case report.JSON:
		return printJSON(state)
	case report.Table:
		fmt.Printf("User %s at %s: %s. PIN: %t. Password: %t. Two-factor: %t.\n", state.UserID, localTime(state.At),
			cmp.Or(state.Status, "not yet registered"), state.HasPinCode, state.HasPassword, state.TwoFactor)
		if !state.LockoutUntil.IsZero() {
			fmt.Printf("Locked out until %s.\n", localTime(state.LockoutUntil))
		}
		fmt.Println("\nDevices signed in:")
	}
	type row = ledger.Session
	out := report.Printer[row]{Out: os.Stdout, Format: format, Columns: append([]report.Column[row]{
		{Name: "id", Title: "SESSION", Cell: func(s row) string { return s.ID.String() }},
		{Name: "familyId", Cell: func(s row) string { return s.FamilyID.String() }},
		{Name: "signedInAt", Cell: func(s row) string { return rfc3339(s.SignedInAt) }},
		{Name: "createdAt", Cell: func(s row) string { return rfc3339(s.CreatedAt) }},
		{Title: "SIGNED IN", Cell: func(s row) string { return localTime(s.SignedInAt) }},
		{Title: "LAST USED", Cell: func(s row) string { return localTime(s.CreatedAt) }},
	}, deviceColumns(func(s row) ledger.Device { return s.Device })...)}
	return errors.Join(out.Page(state.Sessions), out.End())
}
