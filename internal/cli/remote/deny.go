package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"time"

	"pin.internal/identity/internal/cli/settings"
	"pin.internal/identity/internal/cli/terminal"
	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/wire"
)

type denyCommand struct {
	API apiSettings `embed:""`

	Add    addDenial     `cmd:"" help:"Stop a source from signing in, asking for a code and refreshing." example:"identity deny add --ip 203.0.113.0/24 --for 7d --reason \"Phishing wave\""`
	List   listDenials   `cmd:"" help:"List the entries that are in force." example:"identity deny list"`
	Remove removeDenials `cmd:"" help:"Remove a source's entries." example:"identity deny remove --ip 203.0.113.0/24 --reason \"A carrier's network\""`
}

type sourceChoice struct {
	IP     terminal.NonEmpty `name:"ip" xor:"source" required:"" placeholder:"ADDRESS" help:"An address, or a network up to /8, or /48 in IPv6."`
	Device terminal.NonEmpty `xor:"source" required:"" placeholder:"ID" help:"A device id, as an app sends it in X-Device-Id."`
}

// preview also gives the source as the service spells it.
func (c sourceChoice) preview(ctx context.Context, api apiSettings) (*apiclient.Client, wire.Reach, error) {
	client, err := api.connect(ctx)
	if err != nil {
		return nil, wire.Reach{}, err
	}
	reach, err := apiclient.Post[wire.Reach](ctx, client, "/denials/preview",
		wire.Source{IPAddress: string(c.IP), DeviceID: string(c.Device)})
	return client, reach, err
}

func nameOf(s wire.Source) string { return table.Printable(cmp.Or(s.IPAddress, s.DeviceID)) }

type addDenial struct {
	Source sourceChoice      `embed:""`
	For    terminal.NonEmpty `default:"24h" placeholder:"TIME" help:"How long, from 1m to 366d. By default 24h."`
	Reason terminal.NonEmpty `required:"" placeholder:"TEXT" help:"Why, for the audit."`
	Yes    bool              `help:"Do not ask first."`
}

func (a *addDenial) Run(ctx context.Context, parent *denyCommand) error {
	life, err := settings.ParseDuration(string(a.For))
	if err != nil || life < time.Minute || life > 366*24*time.Hour {
		return fmt.Errorf("--for: got %q, want a time from 1m to 366d, such as 12h or 7d", a.For)
	}
	client, reach, err := a.Source.preview(ctx, parent.API)
	if err != nil {
		return err
	}
	fmt.Printf("%s has touched %s, and has %s now.\n", nameOf(reach.Source), typed.Counted(reach.Accounts, "account"),
		typed.Counted(reach.ActiveSessions, "live session"))
	if !a.Yes && !terminal.Confirm(ctx, fmt.Sprintf("Deny it for %s at %s?", a.For, parent.API.URL)) {
		return errors.New("not confirmed, so nothing was denied (--yes skips the question)")
	}
	request := apiclient.Request{Method: http.MethodPost, Path: "/denials", Key: id.NewIdempotencyKey()}
	denial, err := apiclient.Send[wire.Denial](ctx, client, request, struct {
		wire.Ban
		wire.Change
	}{wire.Ban{Source: reach.Source, Seconds: int(life.Seconds())}, wire.Change{Reason: string(a.Reason)}})
	if err == nil {
		fmt.Printf("Denied until %s. Its sessions are not revoked, and their access tokens work until they expire.\n",
			terminal.LocalTime(denial.Until))
	}
	return err
}

type listDenials struct {
	Output formatChoice `embed:""`
}

func (l *listDenials) Run(ctx context.Context, parent *denyCommand) error {
	client, err := parent.API.connect(ctx)
	if err != nil {
		return err
	}
	type row = wire.Denial
	return printList(ctx, client, "/denials", apiclient.Query{}, l.Output.Format, []table.Column[row]{
		{Name: "denialId", Cell: func(d row) string { return d.ID.String() }},
		{Name: "ipAddress", Title: "ADDRESS", Cell: func(d row) string { return d.IPAddress }},
		{Name: "deviceId", Title: "DEVICE ID", Cell: func(d row) string { return d.DeviceID }},
		{Name: "addedAt", Cell: func(d row) string { return terminal.RFC3339(d.AddedAt) }},
		{Name: "until", Cell: func(d row) string { return terminal.RFC3339(d.Until) }},
		{Title: "UNTIL", Cell: func(d row) string { return terminal.LocalTime(d.Until) }},
		{Name: "adminUserId", Title: "BY", Cell: func(d row) string { return d.AdminUserID.String() }},
		{Name: "reason", Title: "REASON", Cell: func(d row) string { return d.Reason }},
	})
}

type removeDenials struct {
	Source sourceChoice      `embed:""`
	Reason terminal.NonEmpty `placeholder:"TEXT" help:"Why, for the audit."`
}

func (r *removeDenials) Run(ctx context.Context, parent *denyCommand) error {
	client, reach, err := r.Source.preview(ctx, parent.API)
	if err != nil {
		return err
	}
	list, err := apiclient.All[wire.Denial](ctx, client, "/denials", apiclient.Query{})
	if err != nil {
		return err
	}
	removed, covering := 0, ""
	for _, d := range list {
		if d.Source == reach.Source {
			request := apiclient.Request{Method: http.MethodDelete, Path: "/denials/" + d.ID.String(), Key: id.NewIdempotencyKey()}
			if _, err := apiclient.Send[wire.Denial](ctx, client, request, map[string]string{"reason": string(r.Reason)}); err != nil {
				return err
			}
			removed++
		} else if outer, inner := networkOf(d.Source), networkOf(reach.Source); outer.Overlaps(inner) && outer.Bits() < inner.Bits() {
			covering = d.IPAddress
		}
	}
	if removed > 0 {
		fmt.Printf("Removed %s of %s.\n", typed.Counted(removed, "denial"), nameOf(reach.Source))
	}
	switch {
	case covering != "":
		return fmt.Errorf("%s is still denied, as a part of %s", nameOf(reach.Source), covering)
	case removed == 0:
		return fmt.Errorf("%s is not on the list", nameOf(reach.Source))
	}
	return nil
}

func networkOf(s wire.Source) netip.Prefix {
	if address, err := netip.ParseAddr(s.IPAddress); err == nil {
		return netip.PrefixFrom(address, address.BitLen())
	}
	network, _ := netip.ParsePrefix(s.IPAddress) // a device's overlaps nothing
	return network
}
