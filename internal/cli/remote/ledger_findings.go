package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/wire"
)

type listFindings struct {
	Finding *id.Finding       `arg:"" optional:"" name:"finding" help:"A finding's id, to list its accounts."`
	Close   terminal.NonEmpty `placeholder:"NOTE" help:"Close that finding, and say why. Needs the scope admin."`
	All     bool              `help:"List the closed ones too."`
	When    period            `embed:""`
	Output  formatChoice      `embed:""`
}

func (*listFindings) Help() string {
	return "The users commands take the CSV of a finding's accounts."
}

func (l *listFindings) Run(ctx context.Context, parent *ledgerCommand) error {
	switch {
	case l.Finding == nil && l.Close != "":
		return errors.New("--close needs a finding's id")
	case l.Finding != nil && (l.All || l.When != period{}):
		return errors.New("--all, --from and --to pick among findings, so they do not go with an id")
	}
	client, err := parent.API.connect(ctx)
	switch {
	case err != nil:
		return err
	case l.Finding == nil:
		return l.list(ctx, client)
	case l.Close == "":
		return printList(ctx, client, fmt.Sprintf("/findings/%s/accounts", l.Finding), period{}.query(), l.Output.Format, matchColumns())
	}
	request := apiclient.Request{Method: http.MethodPost, Path: fmt.Sprintf("/findings/%s/close", l.Finding), Key: id.NewIdempotencyKey()}
	closed, err := apiclient.Send[wire.Finding](ctx, client, request, map[string]string{"note": string(l.Close)})
	if err == nil {
		fmt.Printf("Closed at %s: %s\n", terminal.LocalTime(*closed.ClosedAt), table.Printable(terminal.Optional(closed.Note)))
	}
	return err
}

func (l *listFindings) list(ctx context.Context, client *apiclient.Client) error {
	query := l.When.query()
	if !l.All {
		query["status"] = string(wire.Open)
	}
	type row = wire.Finding
	at := func(t *time.Time) time.Time { return *cmp.Or(t, new(time.Time)) }
	return printList(ctx, client, "/findings", query, l.Output.Format, []table.Column[row]{
		{Name: "findingId", Title: "FINDING", Cell: func(f row) string { return f.ID.String() }},
		{Name: "firstSeenAt", Cell: func(f row) string { return terminal.RFC3339(at(f.FirstSeenAt)) }},
		{Name: "lastSeenAt", Cell: func(f row) string { return terminal.RFC3339(at(f.LastSeenAt)) }},
		{Title: "FIRST SEEN", Cell: func(f row) string { return terminal.LocalTime(cmp.Or(at(f.FirstSeenAt), f.RaisedAt)) }},
		{Name: "rule", Title: "RULE", Cell: func(f row) string { return string(f.Rule) }},
		{Name: "ipAddress", Title: "ADDRESS", Cell: func(f row) string { return f.Source.IPAddress }},
		{Name: "deviceId", Title: "DEVICE ID", Cell: func(f row) string { return f.Source.DeviceID }},
		{Name: "accounts", Title: "ACCOUNTS", Cell: func(f row) string { return strconv.Itoa(f.Accounts) }},
		{Name: "location", Title: "WHERE", Cell: func(f row) string { return f.Location.String() }},
		{Name: "status", Title: "STATUS", Cell: func(f row) string { return string(f.Status) }},
		{Name: "note", Title: "NOTE", Cell: func(f row) string { return terminal.Optional(f.Note) }},
		{Name: "unknownNumbers", Title: "UNKNOWN NUMBERS", Cell: func(f row) string { return strconv.FormatBool(f.UnknownNumbers) }},
		{Name: "staff", Title: "STAFF", Cell: func(f row) string {
			if f.Staff == nil {
				return ""
			}
			return cmp.Or(f.Staff.Name, f.Staff.ID.String())
		}},
		{Name: "clientId", Title: "CLIENT", Cell: func(f row) string { return f.ClientID }},
	})
}
