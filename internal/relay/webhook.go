package relay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
)

var errPaused = errors.New("it is paused, after an answer of 410 or a restore, until you run `identity webhooks resume`")

// Webhook is an endpoint that gets the messages of some topics, signed as Standard Webhooks.
type Webhook struct {
	Name      string    `json:"name"`
	URL       string    `json:"url"`
	Topics    []string  `json:"topics"`
	CreatedAt time.Time `json:"createdAt"`
	Paused    bool      `json:"paused,omitzero"`
	// Until the overlap ends, the previous key signs too.
	OverlapUntil time.Time `json:"overlapUntil,omitzero"`
	Key          []byte    `json:"key,omitempty"`
	PreviousKey  []byte    `json:"previousKey,omitempty"`
	clients.PastSecrets
}

// webhookBody puts under the signature what Kafka has in headers. A tombstone says nothing without them.
type webhookBody struct {
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp"`
	Topic     string          `json:"topic,omitempty"`
	UserID    id.User         `json:"userId,omitzero"`
	Data      json.RawMessage `json:"data"`
}

func (w *Webhook) name() string { return webhookNames + w.Name }

func (w *Webhook) width() int {
	if w.Paused {
		return 0
	}
	return usualWidth
}

func (w *Webhook) lettersOf(s events.Stored) (all []letter) {
	for _, p := range publicationsOf(s) {
		if slices.Contains(w.Topics, p.topic) {
			all = append(all, letter{id: p.messageID(), send: func(ctx context.Context, f *forwarding, _ bool) error {
				value, err := p.value(f.Atlas)
				if err != nil {
					return err
				}
				return w.post(ctx, f, p.messageID(), webhookBody{p.eventType, p.At, p.topic, p.Owner, value})
			}})
		}
	}
	return all
}

func (w *Webhook) withoutEvent(probe id.Event, _ string) letter {
	return letter{id: probe, send: func(ctx context.Context, f *forwarding, _ bool) error {
		return w.post(ctx, f, probe, webhookBody{Type: "webhook.test", Timestamp: f.Receivers.Now().UTC(), Data: []byte("{}")})
	}}
}

// post takes no answer as final. A 410 pauses the webhook, which keeps its messages.
func (w *Webhook) post(ctx context.Context, f *forwarding, message id.Event, content webhookBody) error {
	body, header, err := w.sign(message, content, f.Receivers.Now())
	if err != nil {
		return err
	}
	return post(ctx, w.URL, header, body, func(a answer) bool {
		if a.status == http.StatusGone && f.Receivers.pauseWebhook(ctx, w) { // or else the next try makes up for it
			f.Log.ErrorContext(ctx, "a webhook has answered 410, and is paused", "receiver", w.name())
		}
		return false
	})
}

func (w *Webhook) sign(message id.Event, content webhookBody, now time.Time) ([]byte, http.Header, error) {
	body, err := json.Marshal(content)
	keys, signatures := [][]byte{w.Key}, []string{}
	if now.Before(w.OverlapUntil) {
		keys = append(keys, w.PreviousKey)
	}
	for _, key := range keys {
		signer, keyErr := standardwebhooks.NewWebhookRaw(key)
		if keyErr != nil {
			return nil, nil, keyErr
		}
		signature, signErr := signer.Sign(message.String(), now, body)
		signatures, err = append(signatures, signature), cmp.Or(err, signErr)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	header.Set(standardwebhooks.HeaderWebhookID, message.String())
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return body, header, err
}

func (w *Webhook) secret() secret.Text {
	return secret.Text(secretPrefix + base64.StdEncoding.EncodeToString(w.Key))
}

const secretPrefix = "whsec_"

// WebhookKey reads a secret that an operator has chosen, in the form and the sizes of Standard Webhooks.
func WebhookKey(chosen secret.Text) ([]byte, error) {
	text := strings.TrimPrefix(chosen.Reveal(), secretPrefix)
	key, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(key) < 24 || len(key) > 64 {
		return nil, errors.New("a webhook's secret is whsec_ and 24 to 64 random bytes in base64, as from `openssl rand -base64 32`")
	}
	return key, secret.CheckChosen(secret.Text(text))
}

// SetKey replaces the key, unless it is the same. The old one signs too until the overlap ends.
func (w *Webhook) SetKey(key []byte, isChosen bool, overlap time.Duration, now time.Time) error {
	if bytes.Equal(key, w.Key) {
		return nil
	}
	if err := w.Admit(key, isChosen, w.PreviousKey, now.Before(w.OverlapUntil)); err != nil {
		return fmt.Errorf("%s: %w", w.Name, err)
	}
	if w.PreviousKey, w.Key, w.OverlapUntil = w.Key, key, (time.Time{}); overlap > 0 {
		w.OverlapUntil = now.UTC().Add(overlap)
	}
	return nil
}
