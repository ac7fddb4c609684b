package apiclient

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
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

// Post sends a form and decodes the answer. Only a change needs a key.
func Post[Answer, Form any](ctx context.Context, c *Client, path string, key id.IdempotencyKey, form Form) (answer Answer, _ error) {
	encoded, err := json.Marshal(form)
	if err != nil {
		return answer, err
	}
	body, err := c.Open(ctx, Request{Method: http.MethodPost, Path: path, Body: encoded, Key: key})
	if err != nil {
		return answer, err
	}
	return decode[Answer](body)
}

func decode[Answer any](body io.ReadCloser) (answer Answer, err error) {
	defer body.Close()
	err = json.NewDecoder(body).Decode(&answer)
	return answer, err
}

// FindUser returns the owner of a number, or the zero id.
func (c *Client) FindUser(ctx context.Context, number phone.Number) (id.User, error) {
	type matches struct{ Items []struct{ ID id.User } }
	found, err := Post[matches](ctx, c, "/users/search", id.IdempotencyKey{}, map[string]string{"phoneNumber": number.E164()})
	if err != nil || len(found.Items) == 0 {
		return id.User{}, err
	}
	return found.Items[0].ID, nil
}

// RevokeSessions ends every session of a user, and returns how many there were.
func (c *Client) RevokeSessions(ctx context.Context, user id.User, reason string, key id.IdempotencyKey) (int, error) {
	type changed struct{ RevokedSessionsCount int }
	answer, err := Post[changed](ctx, c, "/users/"+user.String()+"/sessions/revoke", key, map[string]string{"reason": reason})
	return answer.RevokedSessionsCount, err
}
