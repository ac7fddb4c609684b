package apiclient

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/wire"
)

// Query is the parameters of a read. An empty one is left out.
type Query map[string]string

// Stream returns the body of a read.
func (c *Client) Stream(ctx context.Context, path string, query Query) (io.ReadCloser, error) {
	values := url.Values{}
	for name, value := range query {
		if value != "" {
			values.Set(name, value)
		}
	}
	return c.Open(ctx, Request{Method: http.MethodGet, Path: path + "?" + values.Encode()})
}

// Get decodes the answer to a read.
func Get[Answer any](ctx context.Context, c *Client, path string, query Query) (answer Answer, _ error) {
	body, err := c.Stream(ctx, path, query)
	if err != nil {
		return answer, err
	}
	return decode[Answer](body)
}

// All reads every page of a list.
func All[Item any](ctx context.Context, c *Client, path string, query Query) (all []Item, _ error) {
	for query["limit"] = "1000"; ; {
		page, err := Get[wire.Page[Item]](ctx, c, path, query)
		if all = append(all, page.Items...); err != nil || page.NextCursor == nil {
			return all, err
		}
		query["cursor"] = *page.NextCursor
	}
}

// Send adds a form to a request, and decodes the answer.
func Send[Answer, Form any](ctx context.Context, c *Client, request Request, form Form) (answer Answer, err error) {
	if request.Body, err = json.Marshal(form); err != nil {
		return answer, err
	}
	body, err := c.Open(ctx, request)
	if err != nil {
		return answer, err
	}
	return decode[Answer](body)
}

// Change is Send for a change whose answer does not matter.
func Change[Form any](ctx context.Context, c *Client, path string, form Form) error {
	_, err := Send[struct{}](ctx, c, Request{Method: http.MethodPost, Path: path, Key: id.NewIdempotencyKey()}, form)
	return err
}

// Post is Send for a read that takes a form.
func Post[Answer, Form any](ctx context.Context, c *Client, path string, form Form) (Answer, error) {
	return Send[Answer](ctx, c, Request{Method: http.MethodPost, Path: path}, form)
}

func decode[Answer any](body io.ReadCloser) (answer Answer, err error) {
	defer body.Close()
	err = json.NewDecoder(body).Decode(&answer)
	return answer, err
}

// User reads an account.
func (c *Client) User(ctx context.Context, userID id.User) (wire.User, error) {
	return Get[wire.User](ctx, c, "/users/"+userID.String(), nil)
}

// State reads an account as it stood at a time in RFC 3339.
func (c *Client) State(ctx context.Context, userID id.User, at string) (wire.State, error) {
	return Get[wire.State](ctx, c, "/ledger/users/"+userID.String()+"/state", Query{"at": at})
}

// FindUsers returns the account that has a number and then those that had it, or fault.UserNotFound.
func (c *Client) FindUsers(ctx context.Context, number phone.Number) ([]wire.User, error) {
	found, err := Post[wire.Page[wire.User]](ctx, c, "/users/search", map[string]string{"phoneNumber": number.E164()})
	if found.FormerUnknown && len(found.Items) == 0 {
		err = fmt.Errorf("%w: nobody has the number now, and former numbers cannot be looked up until the read models catch up",
			fault.Internal)
	}
	if err != nil || len(found.Items) == 0 {
		return nil, cmp.Or[error](err, fault.UserNotFound)
	}
	return found.Items, nil
}

// Holders says who of those that FindUsers found has the number, and who had it.
func Holders(found []wire.User) string {
	var parts []string
	for _, u := range found {
		if u.Former == nil {
			parts = append(parts, u.ID.String()+" has it now")
		} else {
			parts = append(parts, u.ID.String()+" had it until "+u.Former.LeftAt.Format(time.RFC3339))
		}
	}
	return strings.Join(parts, ", ")
}

// Verify checks one user's record, or the whole log for the zero id.
func (c *Client) Verify(ctx context.Context, userID id.User, progress func(share float64)) (casefile.Report, error) {
	query := Query{}
	if !userID.IsZero() {
		query["userId"] = userID.String()
	}
	body, err := c.Stream(ctx, "/ledger/verify", query)
	if err != nil {
		return casefile.Report{}, err
	}
	defer body.Close()
	for lines := json.NewDecoder(body); ; {
		var line casefile.Line
		switch err := lines.Decode(&line); {
		case err != nil:
			return casefile.Report{}, fmt.Errorf("the verification broke off: %w", err)
		case line.Report != nil:
			return *line.Report, nil
		case line.Progress != nil:
			progress(*line.Progress)
		}
	}
}
