package remote

import (
	"context"
	"fmt"
	"strings"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/wire"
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
	type row = wire.Entry
	return printList(ctx, client, "/ledger/users/"+userID.String()+"/timeline", s.When.query(), s.Output.Format, []table.Column[row]{
		{Name: "eventId", Cell: func(e row) string { return e.EventID.String() }},
		{Name: "occurredAt", Cell: func(e row) string { return terminal.RFC3339(e.OccurredAt) }},
		{Name: "until", Cell: func(e row) string { return terminal.RFC3339(e.Until) }},
		{Title: "TIME", Cell: func(e row) string { return terminal.LocalTime(e.OccurredAt) }},
		{Name: "type", Cell: func(e row) string { return e.Type }},
		{Name: "summary", Title: "WHAT", Cell: func(e row) string { return e.Summary }},
		{Name: "sessionId", Cell: func(e row) string { return terminal.UnlessZero(e.SessionID) }},
		{Name: "familyId", Cell: func(e row) string { return terminal.UnlessZero(e.FamilyID) }},
		{Title: "SESSION", Cell: func(e row) string { return fmt.Sprintf("%.8s", terminal.UnlessZero(e.SessionID)) }},
		{Title: "BY SESSION", Cell: func(e row) string { return fmt.Sprintf("%.8s", terminal.UnlessZero(e.Origin.SessionID)) }},
		{Name: "platform", Cell: func(e row) string { return string(e.Device.Platform) }},
		{Name: "deviceId", Cell: func(e row) string { return e.Device.ID }},
		{Name: "ipAddress", Cell: func(e row) string { return e.Device.IPAddress }},
		{Name: "userAgent", Cell: func(e row) string { return e.Device.UserAgent }},
		{Title: "FROM", Cell: origin},
		{Title: "WHERE", Cell: func(e row) string { return e.Origin.Location.String() }},
		{Title: "DEVICE ID", Cell: func(e row) string { return e.Origin.ID }},
		{Title: "USER AGENT", Cell: func(e row) string { return fmt.Sprintf("%.36s", e.Origin.UserAgent) }},
		{Name: "actorId", Cell: func(e row) string { return terminal.UnlessZero(e.Actor.ID) }},
		{Name: "traceId", Title: "TRACE", Cell: func(e row) string { return e.TraceID }},
		{Name: "comment", Cell: func(e row) string { return e.Comment }},
		{Title: "NOTE", Cell: note},
		{Name: "originIpAddress", Cell: origin},
		{Name: "originDeviceId", Cell: func(e row) string { return e.Origin.ID }},
		{Name: "originUserAgent", Cell: func(e row) string { return e.Origin.UserAgent }},
		{Name: "originSessionId", Cell: func(e row) string { return terminal.UnlessZero(e.Origin.SessionID) }},
		{Name: "originLocation", Cell: func(e row) string { return e.Origin.Location.String() }},
	})
}

func origin(e wire.Entry) string {
	if !e.Origin.Recorded {
		return "not recorded"
	}
	return e.Origin.IPAddress
}

func note(e wire.Entry) string {
	if !e.ApprovalID.IsZero() && !e.Until.IsZero() {
		e.Comment = strings.TrimPrefix(e.Comment+", valid until "+terminal.LocalTime(e.Until), ", ")
	}
	switch {
	case e.Problem != "":
		return e.Problem
	case e.Count > 1:
		return "until " + terminal.LocalTime(e.Until)
	case e.Actor.Kind == events.Admin:
		return strings.TrimSuffix("by "+e.Actor.Who()+": "+e.Comment, ": ")
	default:
		return e.Comment
	}
}
