package sms

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/fault"
)

const minSecretSize = 24

// Webhook posts messages, signed as Standard Webhooks, to an adapter for any provider.
type Webhook struct {
	url    string
	signer *standardwebhooks.Webhook
}

// NewWebhook takes a secret of the form whsec_<base64>.
func NewWebhook(url string, signingSecret secret.Text) (*Webhook, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(signingSecret.Reveal(), "whsec_"))
	if err != nil || len(key) < minSecretSize {
		return nil, errors.New("want whsec_ and 24 or more random bytes in base64, as from `echo whsec_$(openssl rand -base64 32)`")
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	return &Webhook{url, signer}, err
}

type webhookBody struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      struct {
		PhoneNumber string    `json:"phoneNumber"`
		Text        string    `json:"text"`
		Code        string    `json:"code"`
		Language    string    `json:"language"`
		ExpiresAt   time.Time `json:"expiresAt"`
	} `json:"data"`
}

// Send implements Sender.
func (w *Webhook) Send(ctx context.Context, m Message) error {
	event := webhookBody{Type: "sms.send", Timestamp: time.Now().UTC()}
	if m.Code == "" {
		event.Type = "sms.notice"
	}
	event.Data.PhoneNumber, event.Data.Text, event.Data.Code = m.To.E164(), m.Text.Reveal(), m.Code.Reveal()
	event.Data.Language, event.Data.ExpiresAt = m.Language.Tag.String(), event.Timestamp.Add(m.Life)
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	signature, err := w.signer.Sign(m.RequestID.String(), event.Timestamp, body)
	if err != nil {
		return err
	}
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(standardwebhooks.HeaderWebhookID, m.RequestID.String())
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(event.Timestamp.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	err = post(ctx, w.url, header, body)
	var answer struct {
		Code fault.Code `json:"code"`
	}
	if refused, ok := errors.AsType[rejection](err); ok && json.Unmarshal(refused.body, &answer) == nil &&
		answer.Code == fault.PhoneUnreachable {
		return fmt.Errorf("%w: %w", fault.PhoneUnreachable, err)
	}
	return err
}
