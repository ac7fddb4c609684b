package apiclient

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"pin.internal/identity/internal/fault"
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

// User is what the commands need to know of an account.
type User struct {
	ID   id.User
	Held bool
}

// User reads an account.
func (c *Client) User(ctx context.Context, userID id.User) (User, error) {
	return Get[User](ctx, c, "/users/"+userID.String(), nil)
}

// FindUser returns the owner of a number, or fault.UserNotFound.
func (c *Client) FindUser(ctx context.Context, number phone.Number) (User, error) {
	found, err := Post[struct{ Items []User }](ctx, c, "/users/search", map[string]string{"phoneNumber": number.E164()})
	if err != nil || len(found.Items) == 0 {
		return User{}, cmp.Or[error](err, fault.UserNotFound)
	}
	return found.Items[0], nil
}
