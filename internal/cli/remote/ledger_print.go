package remote

import (
	"context"
	"errors"
	"os"

	"pin.internal/identity/internal/http/apiclient"
	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/wire"
)

var errChainBroken = errors.New("this user's hash chain is broken, so what is above cannot be trusted: run `identity ledger verify`")

// printList prints every page of a list. If the answers have a followCursor, it goes on until ctx ends.
func printList[Item any](
	ctx context.Context, client *apiclient.Client, path string, query apiclient.Query, format table.Format, columns []table.Column[Item],
) error {
	return printPages(ctx, query, format, columns, func() (wire.Page[Item], error) {
		return apiclient.Get[wire.Page[Item]](ctx, client, path, query)
	})
}

// printPages puts each next cursor into query, for fetch to send.
func printPages[Item any](
	ctx context.Context, query apiclient.Query, format table.Format, columns []table.Column[Item], fetch func() (wire.Page[Item], error),
) error {
	out := table.Printer[Item]{Out: os.Stdout, Format: format, Columns: columns}
	for following := false; ; {
		page, err := fetch()
		if following && ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		if err := out.Page(page.Items); err != nil {
			return err
		}
		switch {
		case page.NextCursor != nil:
			query["cursor"] = *page.NextCursor
		case page.FollowCursor != "":
			query["cursor"], query["wait"], following = page.FollowCursor, "60", true
		case page.ChainIntact != nil && !*page.ChainIntact:
			return errors.Join(out.End(), errChainBroken)
		default:
			return out.End()
		}
	}
}
