package main

import (
	"context"
	"os"
	"strconv"

	"github.com/golang-jwt/jwt/v5"

	"pin.internal/identity/internal/accesstoken"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/report"
)

type formatChoice struct {
	Format report.Format `default:"table" enum:"table,json,csv" help:"table, json or csv."`
}

type listRevocations struct {
	Whose   userChoice   `embed:""`
	When    period       `embed:""`
	Output  formatChoice `embed:""`
	Session string       `placeholder:"ID|TOKEN" help:"Any session id of the device, or one of its access tokens."`
	Reason  string       `placeholder:"NAME" help:"Such as TokenReuse or AdminBlock."`
	Actor   string       `placeholder:"ID" help:"The admin or user who revoked."`
	Follow  bool         `help:"Keep printing new ones. JSON is then one object to a line."`
}

func (*listRevocations) Help() string {
	return "Example:\n\n  identity ledger list --reason TokenReuse --from 24h --follow"
}

func (l *listRevocations) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connect(ctx, l.Whose, false)
	if err != nil {
		return err
	}
	var claims accesstoken.Claims
	if _, _, err := jwt.NewParser().ParseUnverified(l.Session, &claims); err == nil && claims.SessionID != "" {
		l.Session = claims.SessionID
	}
	query := l.When.query()
	query["userId"], query["sessionId"], query["reason"], query["actorId"] = []string{userID}, []string{l.Session}, []string{l.Reason}, []string{l.Actor}
	if l.Follow {
		if query.Set("order", string(projections.LogOrder)); l.Output.Format == report.JSON {
			l.Output.Format = report.JSONLines
		}
	}
	type row = projections.Revocation
	return printPages(ctx, client, "/ledger/revocations", query, &report.Printer[row]{Out: os.Stdout, Format: l.Output.Format, Columns: []report.Column[row]{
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
	}})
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
	Actor  string       `placeholder:"ID" help:"The admin."`
}

func (*listAdminActions) Help() string {
	return "Example:\n\n  identity ledger admin-actions +79161234567 --from 7d"
}

func (l *listAdminActions) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connect(ctx, l.Whose, false)
	if err != nil {
		return err
	}
	query := l.When.query()
	query["userId"], query["actorId"] = []string{userID}, []string{l.Actor}
	type row = projections.AdminAction
	return printPages(ctx, client, "/ledger/admin-actions", query, &report.Printer[row]{Out: os.Stdout, Format: l.Output.Format, Columns: []report.Column[row]{
		{Name: "eventId", Cell: func(a row) string { return a.EventID.String() }},
		{Name: "occurredAt", Cell: func(a row) string { return rfc3339(a.OccurredAt) }},
		{Title: "TIME", Cell: func(a row) string { return localTime(a.OccurredAt) }},
		{Name: "adminUserId", Title: "ADMIN", Cell: func(a row) string { return a.AdminID.String() }},
		{Name: "clientId", Cell: func(a row) string { return a.ClientID }},
		{Name: "operation", Title: "OPERATION", Cell: func(a row) string { return string(a.Operation) }},
		{Name: "userId", Title: "USER", Cell: func(a row) string { return optional(a.UserID) }},
		{Name: "sessionId", Cell: func(a row) string { return optional(a.SessionID) }},
		{Name: "revokedSessionsCount", Title: "REVOKED", Cell: func(a row) string { return strconv.Itoa(a.RevokedCount) }},
		{Name: "refusal", Title: "REFUSAL", Cell: func(a row) string { return optional(a.Refusal) }},
		{Name: "comment", Title: "COMMENT", Cell: func(a row) string { return optional(a.Comment) }},
		{Name: "traceId", Cell: func(a row) string { return optional(a.TraceID) }},
	}})
}
