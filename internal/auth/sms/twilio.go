package sms

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/fault"
)

var messagingServiceSID = regexp.MustCompile(`^MG[0-9a-fA-F]{32}$`)

// unreachableCodes are the refusals in Twilio's error dictionary that concern only the number that a message is to.
var unreachableCodes = []int{
	21211, // invalid
	21265, // a short code
	21266, // the sender's own
	21268, // premium rate, or an information service
	21408, // in a region that the account may not send to
	21610, // unsubscribed
	21612, // out of the sender's reach
	21614, // not a mobile
	21635, // a landline
}

// Twilio sends through the Messages resource of Twilio's REST API.
type Twilio struct {
	URL        string
	AccountSID string
	// KeySID, if set, names the API key that Secret belongs to. Otherwise Secret is the account's auth token.
	KeySID string
	Secret secret.Text
	// From is a number, a sender name or a Messaging Service's SID.
	From string
}

// Send implements Sender.
func (t Twilio) Send(ctx context.Context, m Message) error {
	sender := "From"
	if messagingServiceSID.MatchString(t.From) {
		sender = "MessagingServiceSid"
	}
	form := url.Values{
		sender: {t.From}, "To": {m.To.E164()}, "Body": {m.Text.Reveal()}, "ValidityPeriod": {strconv.Itoa(int(m.Life.Seconds()))},
	}.Encode()
	endpoint := strings.TrimSuffix(t.URL, "/") + "/2010-04-01/Accounts/" + url.PathEscape(t.AccountSID) + "/Messages.json"

	request := http.Request{Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}}
	request.SetBasicAuth(cmp.Or(t.KeySID, t.AccountSID), t.Secret.Reveal())
	err := post(ctx, endpoint, request.Header, []byte(form))
	var answer struct {
		Code int `json:"code"`
	}
	if refused, ok := errors.AsType[rejection](err); ok && json.Unmarshal(refused.body, &answer) == nil {
		err = fmt.Errorf("%w with Twilio error %d", err, answer.Code)
	}
	if slices.Contains(unreachableCodes, answer.Code) {
		return fmt.Errorf("%w: %w", fault.PhoneUnreachable, err)
	}
	return err
}
