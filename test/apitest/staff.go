package apitest

import (
	"encoding/json"
	"net/http"

	"github.com/google/uuid"

	"pin.internal/identity/internal/wire"
)

// Staff is someone who is signed in to the console.
type Staff struct {
	*Client
	Token string
}

// TryEnter starts a session in the console, by a link's ticket or, under dev, a role.
func (c *Client) TryEnter(way, value string) *Response {
	c.T.Helper()
	return c.Do(http.MethodPost, "/console/api/enter", Object(way, value))
}

// Enter stops the test unless that works.
func (c *Client) Enter(way, value string) Staff {
	c.T.Helper()
	return Staff{c, As[struct{ Token string }](c.TryEnter(way, value).Want(http.StatusOK)).Token}
}

// Call calls a route under /api/admin/v1 with a fresh key.
func (s Staff) Call(method, path, body string, headers ...Header) *Response {
	s.T.Helper()
	return s.Do(method, "/api/admin/v1"+path, body, append([]Header{Bearer(s.Token), Key(uuid.NewString())}, headers...)...)
}

// SessionID returns that of their session in the console.
func (s Staff) SessionID() string {
	s.T.Helper()
	return As[struct{ ID string }](s.Call(http.MethodGet, "/staff/me", "").Want(http.StatusOK)).ID
}

// Wish is the body of a request for a change.
type Wish struct {
	Action      string   `json:"action"`
	Also        []string `json:"also,omitempty"`
	Denial      wire.Ban `json:"denial,omitzero"`
	Accounts    []Target `json:"accounts,omitempty"`
	PhoneNumber string   `json:"phoneNumber,omitempty"`
	Reason      string   `json:"reason,omitempty"`
}

// Target is one of its accounts.
type Target struct {
	UserID    string `json:"userId"`
	UndoSince string `json:"undoSince,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
}

func (w Wish) String() string { return string(must(json.Marshal(w))) }

// Ask makes a request, and returns its path.
func (s Staff) Ask(w Wish) string {
	s.T.Helper()
	return "/requests/" + As[wire.Request](s.Call(http.MethodPost, "/requests", w.String()).Want(http.StatusOK)).ID.String()
}

// Request reads one.
func (s Staff) Request(path string) wire.Request {
	s.T.Helper()
	return As[wire.Request](s.Call(http.MethodGet, path, "").Want(http.StatusOK))
}

// TryApprove approves a request as it is now.
func (s Staff) TryApprove(path string) *Response {
	s.T.Helper()
	return s.Call(http.MethodPost, path+"/approve", Object("seen", s.Request(path).Seen))
}

// Approve also waits for the result.
func (s Staff) Approve(path string) wire.Request {
	s.T.Helper()
	s.TryApprove(path).Want(http.StatusOK)
	return s.Await(path)
}

// Await returns a request once it has been carried out.
func (s Staff) Await(path string) (r wire.Request) {
	s.T.Helper()
	Eventually(s.T, "the request is carried out", func() bool { r = s.Request(path); return r.Status != wire.Running })
	return r
}
