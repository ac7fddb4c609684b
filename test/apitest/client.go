// Package apitest calls the service over real HTTP as its users do, and holds
// every answer to api/openapi.yaml.
package apitest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

var httpClient = &http.Client{
	Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 128, IdleConnTimeout: time.Second},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Client talks to one replica.
type Client struct {
	T   testing.TB
	URL string
	// LatestCode returns the code that was last sent to a number. By default it asks /dev/sms.
	LatestCode func(phone string) string
	// AdminSecret is that of pin-admin-system, and AdminID the person who acts through it.
	AdminSecret, AdminID string
	// OtherRelease says that its answers need not fit today's openapi.yaml.
	OtherRelease bool
	// Address is where its requests come from, for a service that trusts loopback as a proxy.
	Address string

	key *Signer
}

// From returns the same client at another address.
func (c *Client) From(address string) *Client {
	moved := *c
	moved.Address = address
	return &moved
}

// Header is a request header. An empty value removes it.
type Header struct{ Name, Value string }

// Bearer is an Authorization header.
func Bearer(token string) Header { return Header{"Authorization", "Bearer " + token} }

// Cookie is a Cookie header with refresh tokens.
func Cookie(tokens ...string) Header {
	return Header{"Cookie", "theme=dark; pin:refresh=" + strings.Join(tokens, "; pin:refresh=")}
}

// Object writes a JSON object of strings from names and values.
func Object(pairs ...string) string {
	fields := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		fields[pairs[i]] = pairs[i+1]
	}
	encoded, _ := json.Marshal(fields) // strings always encode
	return string(encoded)
}

// Do sends a request. It is safe in any goroutine: without an answer, Status is 0 and Body says why.
func (c *Client) Do(method, path, body string, headers ...Header) *Response {
	c.T.Helper()
	answer := &Response{t: c.T, request: method + " " + path}
	if err := c.do(answer, method, path, body, headers); err != nil {
		answer.Status, answer.Body = 0, []byte(err.Error())
	}
	return answer
}

func (c *Client) do(answer *Response, method, path, body string, headers []Header) error {
	c.T.Helper()
	request, err := http.NewRequestWithContext(context.Background(), method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	for _, h := range append([]Header{{"X-Forwarded-For", c.Address}}, headers...) {
		request.Header.Set(h.Name, h.Value)
		if h.Value == "" {
			request.Header.Del(h.Name)
		}
	}
	if c.key != nil {
		c.prove(request)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer.Status, answer.Header = response.StatusCode, response.Header
	if answer.Body, err = io.ReadAll(response.Body); err != nil {
		return err
	}
	if err := conformsToContract(request, answer); err != nil && !c.OtherRelease {
		c.T.Errorf("%s breaks openapi.yaml: %v", answer, err)
	}
	return nil
}

// Response is an answer, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   []byte

	t       testing.TB
	request string
}

func (r *Response) String() string {
	return fmt.Sprintf("%s -> %d %s", r.request, r.Status, bytes.TrimSpace(r.Body))
}

// Want stops the test unless the status is this one.
func (r *Response) Want(status int) *Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s; want %d", r, status)
	}
	return r
}

// Problem is an error's body.
type Problem struct {
	Code, Detail, TraceID, SecondFactorToken string
	Errors                                   map[string][]string
}

// WantProblem stops the test unless the answer is this refusal.
func (r *Response) WantProblem(status int, code string) Problem {
	r.t.Helper()
	problem := As[Problem](r.Want(status))
	if problem.Code != code {
		r.t.Fatalf("%s; want %s", r, code)
	}
	return problem
}

// WantInvalid stops the test unless the answer is a ValidationError that names the field.
func (r *Response) WantInvalid(field string) {
	r.t.Helper()
	if len(r.WantProblem(http.StatusBadRequest, "ValidationError").Errors[field]) == 0 {
		r.t.Fatalf("%s; want a message for %s", r, field)
	}
}

// Outcome is the code of a refusal, or else the status as text.
func (r *Response) Outcome() string {
	var problem Problem
	if r.Status >= http.StatusBadRequest && json.Unmarshal(r.Body, &problem) == nil && problem.Code != "" {
		return problem.Code
	}
	return fmt.Sprint(r.Status)
}

// RefreshCookie returns the value that the answer gives pin:refresh.
func (r *Response) RefreshCookie() string {
	value, _, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Set-Cookie"), "pin:refresh="), ";")
	return value
}

// DeviceCookie returns the value that the answer gives pin_device.
func (r *Response) DeviceCookie() string {
	for _, cookie := range (&http.Response{Header: r.Header}).Cookies() {
		if cookie.Name == "pin_device" {
			return cookie.Value
		}
	}
	return ""
}

// As decodes the body.
func As[T any](r *Response) (body T) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body, &body); err != nil {
		r.t.Errorf("%s: %v", r, err)
	}
	return body
}
