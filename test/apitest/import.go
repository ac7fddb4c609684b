package apitest

import (
	"net/http"
	"strings"
)

// ForeignHash is PBKDF2 of ForeignPassword, made with Python's hashlib.
const ForeignHash = "$pbkdf2-sha256$i=1000$c2FsdCBvZiB0aGUgdGVzdHM$WSmSQUFZcbgNNp+gTtNVyw9VyQWo/xzmcKrZGSj6034"

// ForeignPassword is longer than the service's own may be, and its letters are not composed.
var ForeignPassword = strings.Repeat("e\u0301", 100)

// Import sends users, each a JSON object, and returns what became of each.
func (c *Client) Import(options string, users ...string) (outcomes []string) {
	c.T.Helper()
	body := `{"source": "jsonl", ` + options + `"users": [` + strings.Join(users, ",") + `]}`
	for _, item := range As[Page[struct{ Outcome string }]](c.Admin(http.MethodPost, "/users/import", body).Want(http.StatusOK)).Items {
		outcomes = append(outcomes, item.Outcome)
	}
	return outcomes
}
