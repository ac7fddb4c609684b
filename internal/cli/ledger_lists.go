package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"pin.internal/identity/internal/cli/report"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
)

type listRevocations struct {
	Whose   userChoice      `embed:""`
	When    period          `embed:""`
	Output  formatChoice    `embed:""`
	Session sessionArgument `placeholder:"ID|TOKEN" help:"Any session id of the device, or one of its access tokens."`
	Reason  nonEmpty        `placeholder:"NAME" help:"Such as TokenReuse or AdminBlock."`
	Actor   nonEmpty        `placeholder:"ID" help:"The admin or user who revoked."`
	Follow  bool            `help:"Keep printing new ones. JSON is then one object to a line."`
}

func (l *listRevocations) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connect(ctx, l.Whose)
	if err != nil {
		return err
	}
	query, format := l.When.query(), l.Output.Format
	query["userId"], query["sessionId"] = unlessZero(userID), unlessZero(l.Session.id)
	query["reason"], query["actorId"] = string(l.Reason), string(l.Actor)
	if l.Follow {
		query["order"] = string(projections.LogOrder)
		if format == report.JSON {
			format = report.JSONLines
		}
	}
	if l.Whose.byID() {
		warnIfUnknown(ctx, client, userID)
	}
	type row = projections.Revocation
	return printList(ctx, client, "/ledger/revocations", query, format, []report.Column[row]{
		{Name: "eventId", Cell: func(r row) string { return r.EventID.String() }},
		{Name: "occurredAt", Cell: func(r row) string { return rfc3339(r.OccurredAt) }},
		{Title: "TIME", Cell: func(r row) string { return localTime(r.OccurredAt) }},
		{Name: "userId", Title: "USER", Cell: func(r row) string { return r.UserID.String() }},
		{Name: "sessionId", Title: "SESSION", Cell: func(r row) string { return r.SessionID.String() }},
		{Name: "familyId", Cell: func(r row) string { return r.FamilyID.String() }},
		{Name: "revokedReason", Title: "REASON", Cell: func(r row) string { return string(r.Reason) }},
		{Name: "revokedByUserId", Cell: func(r row) string { return optional(r.RevokedBy) }},
		{Title: "BY", Cell: revokedBy},
		{Name: "clientId", Cell: func(r row) string { return optional(r.ClientID) }},
		{Name: "comment", Title: "COMMENT", Cell: func(r row) string { return optional(r.Comment) }},
		{Name: "traceId", Cell: func(r row) string { return optional(r.TraceID) }},
	})
}

// warnIfUnknown keeps a mistyped id from reading as "no revocations". It only warns, since rows may outlive a deleted stream.
func warnIfUnknown(ctx context.Context, client *apiclient.Client, userID id.User) {
	if _, err := client.User(ctx, userID); errors.Is(err, fault.UserNotFound) {
		fmt.Fprintf(os.Stderr, "identity: no user has the id %s\n", userID)
	}
}

func revokedBy(r projections.Revocation) string {
	switch {
	case r.RevokedBy == nil:
		return "the service"
	case r.ClientID == nil:
		return "the user"
	default:
		return r.RevokedBy.String()
	}
}

type listAdminActions struct {
	Whose  userChoice   `embed:""`
	When   period       `embed:""`
	Output formatChoice `embed:""`
	Actor  nonEmpty     `placeholder:"ID" help:"The admin."`
	Kind   nonEmpty     `placeholder:"NAME" help:"Only one kind: change, read or refusal."`
}

func (l *listAdminActions) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connect(ctx, l.Whose)
	if err != nil {
		return err
	}
	query := l.When.query()
	query["userId"], query["actorId"], query["kind"] = unlessZero(userID), string(l.Actor), string(l.Kind)
	type row = projections.AdminAction
	return printList(ctx, client, "/ledger/admin-actions", query, l.Output.Format, []report.Column[row]{
		{Name: "eventId", Cell: func(a row) string { return a.EventID.String() }},
		{Name: "occurredAt", Cell: func(a row) string { return rfc3339(a.OccurredAt) }},
		{Title: "TIME", Cell: func(a row) string { return localTime(a.OccurredAt) }},
		{Name: "adminUserId", Cell: func(a row) string { return a.AdminID.String() }},
		{Title: "ADMIN", Cell: func(a row) string { return cmp.Or(unlessZero(a.AdminID), a.ClientID, string(a.ActorKind)) }},
		{Name: "clientId", Cell: func(a row) string { return a.ClientID }},
		{Name: "operation", Title: "OPERATION", Cell: func(a row) string { return string(a.Operation) }},
		{Name: "userId", Title: "USER", Cell: func(a row) string { return optional(a.UserID) }},
		{Name: "sessionId", Cell: func(a row) string { return optional(a.SessionID) }},
		{Name: "revokedSessionsCount", Title: "REVOKED", Cell: func(a row) string { return strconv.Itoa(a.RevokedCount) }},
		{Name: "refusal", Title: "REFUSAL", Cell: func(a row) string { return optional(a.Refusal) }},
		{Name: "comment", Title: "COMMENT", Cell: func(a row) string { return optional(a.Comment) }},
		{Name: "traceId", Cell: func(a row) string { return optional(a.TraceID) }},
		{Name: "source", Title: "FROM", Cell: func(a row) string { return cmp.Or(a.Origin.IPAddress, a.Origin.ID) }},
		{Name: "parameters", Title: "PARAMETERS", Cell: parametersOf},
	})
}

func parametersOf(a projections.AdminAction) string {
	words := []string{a.Sought}
	for _, name := range slices.Sorted(maps.Keys(a.Parameters)) {
		words = append(words, name+"="+a.Parameters[name])
	}
	return strings.TrimSpace(strings.Join(words, " "))
}
