package remote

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

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/wire"
)

type listRevocations struct {
	Whose   userChoice        `embed:""`
	When    period            `embed:""`
	Output  formatChoice      `embed:""`
	Session sessionArgument   `placeholder:"ID|TOKEN" help:"Any session id of the device, or one of its access tokens."`
	Reason  terminal.NonEmpty `placeholder:"NAME" help:"Such as TokenReuse or AdminBlock."`
	Actor   terminal.NonEmpty `placeholder:"ID" help:"The admin or user who revoked."`
	Follow  bool              `help:"Keep printing new ones. JSON is then one object to a line."`
}

func (l *listRevocations) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connect(ctx, l.Whose)
	if err != nil {
		return err
	}
	query, format := l.When.query(), l.Output.Format
	query["userId"], query["sessionId"] = terminal.UnlessZero(userID), terminal.UnlessZero(l.Session.id)
	query["reason"], query["actorId"] = string(l.Reason), string(l.Actor)
	if l.Follow {
		query["order"] = string(wire.LogOrder)
		if format == table.JSON {
			format = table.JSONLines
		}
	}
	if l.Whose.byID() {
		warnIfUnknown(ctx, client, userID)
	}
	type row = wire.Revocation
	return printList(ctx, client, "/ledger/revocations", query, format, []table.Column[row]{
		{Name: "eventId", Cell: func(r row) string { return r.EventID.String() }},
		{Name: "occurredAt", Cell: func(r row) string { return terminal.RFC3339(r.OccurredAt) }},
		{Title: "TIME", Cell: func(r row) string { return terminal.LocalTime(r.OccurredAt) }},
		{Name: "userId", Title: "USER", Cell: func(r row) string { return r.UserID.String() }},
		{Name: "sessionId", Title: "SESSION", Cell: func(r row) string { return r.SessionID.String() }},
		{Name: "familyId", Cell: func(r row) string { return r.FamilyID.String() }},
		{Name: "revokedReason", Title: "REASON", Cell: func(r row) string { return string(r.RevokedReason) }},
		{Name: "revokedByUserId", Cell: func(r row) string { return terminal.Optional(r.RevokedByUserID) }},
		{Title: "BY", Cell: revokedBy},
		{Name: "clientId", Cell: func(r row) string { return terminal.Optional(r.ClientID) }},
		{Name: "comment", Title: "COMMENT", Cell: func(r row) string { return terminal.Optional(r.Comment) }},
		{Name: "traceId", Cell: func(r row) string { return terminal.Optional(r.TraceID) }},
	})
}

// warnIfUnknown keeps a mistyped id from reading as "no revocations". It only warns, since rows may outlive a deleted stream.
func warnIfUnknown(ctx context.Context, client *apiclient.Client, userID id.User) {
	if _, err := client.User(ctx, userID); errors.Is(err, fault.UserNotFound) {
		fmt.Fprintf(os.Stderr, "identity: no user has the id %s\n", userID)
	}
}

func revokedBy(r wire.Revocation) string {
	switch {
	case r.Actor.Kind == events.Operator:
		return "an operator"
	case r.RevokedByUserID == nil:
		return "the service"
	case r.Actor.Kind == events.Admin:
		return r.Actor.Who()
	case r.ClientID == nil && !r.Origin.SessionID.IsZero():
		return fmt.Sprintf("session %.8s at %s", r.Origin.SessionID, r.Origin.IPAddress)
	case r.ClientID == nil:
		return strings.TrimSuffix("a session at "+r.Origin.IPAddress, " at ")
	default:
		return r.RevokedByUserID.String()
	}
}

type listAdminActions struct {
	Whose  userChoice        `embed:""`
	When   period            `embed:""`
	Output formatChoice      `embed:""`
	Actor  terminal.NonEmpty `placeholder:"ID" help:"The admin."`
	Kind   terminal.NonEmpty `placeholder:"NAME" help:"Only one kind: change, read or refusal."`
}

func (l *listAdminActions) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connect(ctx, l.Whose)
	if err != nil {
		return err
	}
	query := l.When.query()
	query["userId"], query["actorId"], query["kind"] = terminal.UnlessZero(userID), string(l.Actor), string(l.Kind)
	type row = wire.AdminAction
	return printList(ctx, client, "/ledger/admin-actions", query, l.Output.Format, []table.Column[row]{
		{Name: "eventId", Cell: func(a row) string { return a.EventID.String() }},
		{Name: "occurredAt", Cell: func(a row) string { return terminal.RFC3339(a.OccurredAt) }},
		{Title: "TIME", Cell: func(a row) string { return terminal.LocalTime(a.OccurredAt) }},
		{Name: "adminUserId", Cell: func(a row) string { return a.AdminUserID.String() }},
		{Title: "ADMIN", Cell: func(a row) string {
			if a.Actor.Kind == events.Admin {
				return a.Actor.Who()
			}
			return cmp.Or(terminal.UnlessZero(a.AdminUserID), a.ClientID, string(a.ActorKind))
		}},
		{Name: "clientId", Cell: func(a row) string { return a.ClientID }},
		{Name: "operation", Title: "OPERATION", Cell: func(a row) string { return string(a.Operation) }},
		{Name: "userId", Title: "USER", Cell: func(a row) string { return terminal.Optional(a.UserID) }},
		{Name: "sessionId", Cell: func(a row) string { return terminal.Optional(a.SessionID) }},
		{Name: "revokedSessionsCount", Title: "REVOKED", Cell: func(a row) string { return strconv.Itoa(a.RevokedSessionsCount) }},
		{Name: "refusal", Title: "REFUSAL", Cell: func(a row) string { return terminal.Optional(a.Refusal) }},
		{Name: "comment", Title: "COMMENT", Cell: func(a row) string { return terminal.Optional(a.Comment) }},
		{Name: "traceId", Cell: func(a row) string { return terminal.Optional(a.TraceID) }},
		{Name: "source", Title: "FROM", Cell: func(a row) string { return cmp.Or(a.Origin.IPAddress, a.Origin.ID) }},
		{Name: "parameters", Title: "PARAMETERS", Cell: parametersOf},
		{Name: "adminName", Cell: func(a row) string { return a.Actor.Name }},
		{Name: "verified", Cell: func(a row) string { return strconv.FormatBool(a.Actor.Verified) }},
		{Name: "approvedByUserId", Cell: func(a row) string { return terminal.UnlessZero(a.Actor.ApprovedBy.ID) }},
	})
}

func parametersOf(a wire.AdminAction) string {
	words := []string{a.Sought}
	for _, name := range slices.Sorted(maps.Keys(a.Parameters)) {
		words = append(words, name+"="+a.Parameters[name])
	}
	return strings.TrimSpace(strings.Join(words, " "))
}
