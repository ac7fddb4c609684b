package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"pin.internal/identity/internal/apiclient"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/report"
)

type ledgerCommand struct {
	API apiSettings `embed:""`

	List         listRevocations  `cmd:"" help:"List revocations."`
	AdminActions listAdminActions `cmd:"" help:"List what admins changed and read."`
	Timeline     showTimeline     `cmd:"" help:"Show a user's history."`
	Replay       replayUser       `cmd:"" help:"Show a user's account and devices as they were at an instant."`
	Verify       verifyLedger     `cmd:"" help:"Check that the record is unedited."`
	Export       exportLedger     `cmd:"" help:"Write a signed case file."`
	Key          printLedgerKey   `cmd:"" help:"Print the public key that checks case files."`
	Check        checkCaseFile    `cmd:"" help:"Check a case file's signature, offline."`
}

// userChoice takes the user as an argument or as a flag.
type userChoice struct {
	Who  *string `arg:"" optional:"" name:"user" help:"A user's id or phone number."`
	User *string `placeholder:"ID|PHONE" help:"The same, as a flag."`
}

type period struct {
	From moment `placeholder:"TIME" help:"From a date, a time, or so long ago (24h, 7d)."`
	To   moment `placeholder:"TIME" help:"Until a time, or through a date."`
}

func (p period) query() url.Values {
	return url.Values{"from": {rfc3339(p.From.start)}, "to": {rfc3339(p.To.end())}, "limit": {"1000"}}
}

// connect returns a client and the chosen user's id, which is empty if there is none.
func (l *ledgerCommand) connect(ctx context.Context, choice userChoice, required bool) (_ *apiclient.Client, userID string, _ error) {
	// An empty one, as from an unset variable, must not come to mean everyone.
	named := cmp.Or(choice.Who, choice.User)
	who := optional(named)
	if who == "" && (required || named != nil) || choice.Who != nil && choice.User != nil {
		return nil, "", errors.New("name one user, by id or phone number")
	}
	client, err := l.API.connect(ctx)
	if parsed := new(id.User); err != nil || who == "" {
		return client, "", err
	} else if parsed.UnmarshalText([]byte(who)) == nil {
		return client, parsed.String(), nil
	}
	number, err := phone.Parse(who)
	if err != nil {
		return nil, "", fmt.Errorf("%q is neither a user's id nor a phone number", who)
	}
	body, _ := json.Marshal(map[string]string{"phoneNumber": number.E164()}) // strings always encode
	found, err := apiclient.Call[listPage[struct{ ID string }]](ctx, client, apiclient.Request{Method: http.MethodPost, Path: "/users/search", Body: body})
	if err != nil || len(found.Items) == 0 {
		return nil, "", cmp.Or(err, fmt.Errorf("no user has the number %s (an erased one is found by id only)", number))
	}
	return client, found.Items[0].ID, nil
}

type listPage[Item any] struct {
	Items        []Item `json:"items"`
	NextCursor   string `json:"nextCursor"`
	FollowCursor string `json:"followCursor"`
	ChainIntact  *bool  `json:"chainIntact"`
}

func getRequest(path string, query url.Values) apiclient.Request {
	query = maps.Clone(query)
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return apiclient.Request{Method: http.MethodGet, Path: path + "?" + query.Encode()}
}

var errChainBroken = errors.New("this user's hash chain is broken, so what is above cannot be trusted: run `identity ledger verify`")

// printPages prints a whole list. If the answers have a followCursor, it goes on until ctx ends.
func printPages[Item any](ctx context.Context, client *apiclient.Client, path string, query url.Values, out *report.Printer[Item]) error {
	for {
		page, err := apiclient.Call[listPage[Item]](ctx, client, getRequest(path, query))
		if query.Has("wait") && ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		if err := out.Page(page.Items); err != nil {
			return err
		}
		if query.Set("cursor", cmp.Or(page.NextCursor, page.FollowCursor)); page.FollowCursor != "" {
			query.Set("wait", "60")
		} else if page.NextCursor == "" && page.ChainIntact != nil && !*page.ChainIntact {
			return errors.Join(out.End(), errChainBroken)
		} else if page.NextCursor == "" {
			return out.End()
		}
	}
}

func optional[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

func unlessZero[T comparable](value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprint(value)
}
