package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pin.internal/identity/internal/cli/report"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger"
)

type showTimeline struct {
	Whose  userChoice   `embed:""`
	When   period       `embed:""`
	Output formatChoice `embed:""`
}

func (s *showTimeline) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connectForUser(ctx, s.Whose)
	if err != nil {
		return err
	}
	type row = ledger.Entry
	return printList(ctx, client, "/ledger/users/"+userID.String()+"/timeline", s.When.query(), s.Output.Format, slices.Concat(
		[]report.Column[row]{
			{Name: "eventId", Cell: func(e row) string { return e.EventID.String() }},
			{Name: "occurredAt", Cell: func(e row) string { return rfc3339(e.OccurredAt) }},
			{Name: "until", Cell: func(e row) string { return rfc3339(e.Until) }},
			{Title: "TIME", Cell: func(e row) string { return localTime(e.OccurredAt) }},
			{Name: "type", Cell: func(e row) string { return e.Type }},
			{Name: "summary", Title: "WHAT", Cell: func(e row) string { return e.Summary }},
			{Name: "sessionId", Cell: func(e row) string { return unlessZero(e.SessionID) }},
			{Name: "familyId", Cell: func(e row) string { return unlessZero(e.FamilyID) }},
			{Title: "SESSION", Cell: func(e row) string { return fmt.Sprintf("%.8s", unlessZero(e.SessionID)) }},
			{Title: "BY SESSION", Cell: func(e row) string { return fmt.Sprintf("%.8s", unlessZero(e.Origin.SessionID)) }},
		},
		csvOnly(deviceColumns(func(e row) ledger.Device { return e.Device })),
		[]report.Column[row]{
			{Title: "FROM", Cell: origin},
			{Title: "DEVICE ID", Cell: func(e row) string { return e.Origin.ID }},
			{Title: "USER AGENT", Cell: func(e row) string { return fmt.Sprintf("%.36s", e.Origin.UserAgent) }},
			{Name: "actorId", Cell: func(e row) string { return unlessZero(e.Actor.ID) }},
			{Name: "traceId", Title: "TRACE", Cell: func(e row) string { return e.TraceID }},
			{Name: "comment", Cell: func(e row) string { return e.Comment }},
			{Title: "NOTE", Cell: note},
			{Name: "originIpAddress", Cell: origin},
			{Name: "originDeviceId", Cell: func(e row) string { return e.Origin.ID }},
			{Name: "originUserAgent", Cell: func(e row) string { return e.Origin.UserAgent }},
			{Name: "originSessionId", Cell: func(e row) string { return unlessZero(e.Origin.SessionID) }},
		},
	))
}

func csvOnly[Row any](columns []report.Column[Row]) []report.Column[Row] {
	for i := range columns {
		columns[i].Title = ""
	}
	return columns
}

func origin(e ledger.Entry) string {
	if !e.Origin.Recorded {
		return "not recorded"
	}
	return e.Origin.IPAddress
}

func note(e ledger.Entry) string {
	switch {
	case e.Problem != "":
		return e.Problem
	case e.Count > 1:
		return "until " + localTime(e.Until)
	case e.Actor.Kind == events.Admin:
		return strings.TrimSuffix("by "+e.Actor.ID.String()+": "+e.Comment, ": ")
	default:
		return e.Comment
	}
}
