package remote

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/wire"
)

type searchLedger struct {
	IP     terminal.NonEmpty `name:"ip" xor:"term" required:"" placeholder:"ADDRESS" help:"An address, or its network as /24, /64 or /48."`
	Device terminal.NonEmpty `xor:"term" required:"" placeholder:"ID" help:"A device id, as an app sent it in X-Device-Id."`
	Email  terminal.NonEmpty `xor:"term" required:"" placeholder:"EMAIL" help:"An email that accounts have or once had."`
	When   period            `embed:""`
	Output formatChoice      `embed:""`
}

func (*searchLedger) Help() string {
	return "The users commands take its CSV."
}

func (s *searchLedger) Run(ctx context.Context, parent *ledgerCommand) error {
	client, err := parent.API.connect(ctx)
	if err != nil {
		return err
	}
	type row = wire.Match
	q := s.When.query()
	return printPages(ctx, q, s.Output.Format, matchColumns(), func() (wire.Page[row], error) {
		return apiclient.Post[wire.Page[row]](ctx, client, "/ledger/search",
			wire.Search{
				IPAddress: string(s.IP), DeviceID: string(s.Device), Email: string(s.Email),
				From: s.When.From.Start.UTC(), To: s.When.To.End().UTC(), Cursor: q["cursor"], Limit: pageSize,
			})
	})
}

func matchColumns() []table.Column[wire.Match] {
	type row = wire.Match
	return slices.Concat([]table.Column[row]{
		{Name: "userId", Title: "USER", Cell: func(m row) string { return m.UserID.String() }},
		{Name: "firstSeenAt", Cell: func(m row) string { return terminal.RFC3339(m.FirstSeenAt) }},
		{Name: "lastSeenAt", Cell: func(m row) string { return terminal.RFC3339(m.LastSeenAt) }},
		{Title: "FIRST SEEN", Cell: func(m row) string { return terminal.LocalTime(m.FirstSeenAt) }},
		{Title: "LAST SEEN", Cell: func(m row) string { return terminal.LocalTime(m.LastSeenAt) }},
	}, activityColumns(func(m row) wire.Activity { return m.Activity }), []table.Column[row]{
		{Name: "activeSessions", Title: "ACTIVE SESSIONS", Cell: func(m row) string { return strconv.Itoa(m.ActiveSessions) }},
		{Name: "undoSince", Cell: func(m row) string { return terminal.RFC3339(*cmp.Or(m.UndoSince, new(time.Time))) }},
	})
}

func activityColumns[Row any](of func(Row) wire.Activity) []table.Column[Row] {
	return []table.Column[Row]{
		{Name: "signIns", Title: "SIGN-INS", Cell: func(r Row) string { return strconv.Itoa(of(r).SignIns) }},
		{Name: "failures", Title: "FAILURES", Cell: func(r Row) string { return strconv.Itoa(of(r).Failures) }},
		{Name: "changes", Title: "CHANGES", Cell: func(r Row) string { return strconv.Itoa(of(r).Changes) }},
	}
}

type rankTerms struct {
	By     string       `default:"ip" enum:"ip,network,device" help:"ip, network or device."`
	Top    int          `default:"20" help:"How many to show."`
	When   period       `embed:""`
	Output formatChoice `embed:""`
}

func (*rankTerms) Help() string {
	return "Without --from it covers 24 hours."
}

func (r *rankTerms) Run(ctx context.Context, parent *ledgerCommand) error {
	client, err := parent.API.connect(ctx)
	if err != nil {
		return err
	}
	by, query := map[string]string{"ip": "ipAddress", "network": "network", "device": "deviceId"}[r.By], r.When.query()
	query["by"], query["limit"] = by, strconv.Itoa(r.Top)
	type row = wire.Rank
	return printList(ctx, client, "/ledger/rankings", query, r.Output.Format, append([]table.Column[row]{
		{Name: by, Title: strings.ToUpper(r.By), Cell: func(r row) string { return r.Value }},
		{Name: "accounts", Title: "ACCOUNTS", Cell: func(r row) string { return strconv.Itoa(r.Accounts) }},
	}, activityColumns(func(r row) wire.Activity { return r.Activity })...))
}

type listFailures struct {
	Whose  userChoice   `embed:""`
	When   period       `embed:""`
	Output formatChoice `embed:""`
}

func (l *listFailures) Run(ctx context.Context, parent *ledgerCommand) error {
	client, userID, err := parent.connect(ctx, l.Whose)
	if err != nil {
		return err
	}
	if l.Whose.byID() {
		warnIfUnknown(ctx, client, userID)
	}
	query := l.When.query()
	query["userId"] = terminal.UnlessZero(userID)
	type row = wire.Failure
	return printList(ctx, client, "/ledger/failed-sign-ins", query, l.Output.Format, []table.Column[row]{
		{Name: "eventId", Cell: func(f row) string { return f.EventID.String() }},
		{Name: "occurredAt", Cell: func(f row) string { return terminal.RFC3339(f.OccurredAt) }},
		{Title: "TIME", Cell: func(f row) string { return terminal.LocalTime(f.OccurredAt) }},
		{Name: "userId", Title: "USER", Cell: func(f row) string { return terminal.Optional(f.UserID) }},
		{Name: "signInMethod", Title: "METHOD", Cell: func(f row) string { return string(f.SignInMethod) }},
		{Name: "refusal", Cell: func(f row) string { return string(f.Refusal) }},
		{Title: "REFUSAL", Cell: func(f row) string { return f.Refusal.Words() }},
		{Name: "count", Title: "COUNT", Cell: func(f row) string { return strconv.Itoa(f.Count) }},
		{Name: "ipAddress", Title: "ADDRESS", Cell: func(f row) string { return f.Device.IPAddress }},
		{Name: "deviceId", Title: "DEVICE ID", Cell: func(f row) string { return f.Device.ID }},
		{Name: "userAgent", Cell: func(f row) string { return f.Device.UserAgent }},
	})
}
