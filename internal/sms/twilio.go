package sms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"pin.internal/identity/internal/auth/secret"
)

var messagingServiceSID = regexp.MustCompile(`^MG[0-9a-fA-F]{32}$`)

// Twilio sends through the Messages resource of Twilio's REST API.
type Twilio struct {
	URL        string
	AccountSID string
	AuthToken  secret.Text
	// From is a number, a sender name or a Messaging Service's SID.
	From string
}

// Send implements Sender.
func (t Twilio) Send(ctx context.Context, m Message) error {
	sender := "From"
	if messagingServiceSID.MatchString(t.From) {
		sender = "MessagingServiceSid"
	}
	form := url.Values{sender: {t.From}, "To": {m.To.E164()}, "Body": {m.Text.Reveal()}}.Encode()
	endpoint := strings.TrimSuffix(t.URL, "/") + "/2010-04-01/Accounts/" + url.PathEscape(t.AccountSID) + "/Messages.json"

	request := http.Request{Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}}
	request.SetBasicAuth(t.AccountSID, t.AuthToken.Reveal())
	err := post(ctx, endpoint, request.Header, []byte(form))
	var answer struct {
		Code int `json:"code"`
	}
	if refused, ok := errors.AsType[rejection](err); ok && json.Unmarshal(refused.body, &answer) == nil {
		return fmt.Errorf("%w with Twilio error %d", err, answer.Code)
	}
	return err
}
