package events

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"pin.internal/identity/internal/platform/id"
)

// ActType is a type of authorization_details (RFC 9396).
type ActType string

// The types.
const (
	Payment ActType = "payment"
	Action  ActType = "action"
)

// Act is the one thing that an approval is for. A Payment has no Text, and an Action nothing else.
type Act struct {
	Type     ActType `json:"type"`
	Amount   string  `json:"amount,omitzero"`
	Currency string  `json:"currency,omitzero"`
	Payee    Payee   `json:"payee,omitzero"`
	Text     string  `json:"text,omitzero"`
}

// Payee is who gets a payment.
type Payee struct {
	Name    string `json:"name"`
	Account string `json:"account"`
}

// StatementFormat is named in each Statement, so that its signature stands for nothing else.
const StatementFormat = "pin-identity-approval/1"

// Statement is all that the owner is shown of an approval. A passkey signs its Digest.
type Statement struct {
	Format         string      `json:"format"`
	ID             id.Approval `json:"id"`
	User           id.User     `json:"userId"`
	Client         App         `json:"clientId"`
	ClientName     string      `json:"clientName"`
	Details        [1]Act      `json:"authorizationDetails"`
	BindingMessage string      `json:"bindingMessage,omitzero"`
	AskedAt        time.Time   `json:"askedAt"`
	// Salt keeps the digest, which outlives an erasure, from confirming a guess at the rest.
	Salt string `json:"salt"`
}

// Act returns what is to be approved.
func (s Statement) Act() Act { return s.Details[0] }

// Words quotes what a client has written, so that a name cannot pass for the rest of the sentence. It is empty after an erasure.
func (s Statement) Words() string {
	act := s.Act()
	if act.Type == "" {
		return ""
	}
	what := strconv.Quote(act.Text)
	if act.Type == Payment {
		what = fmt.Sprintf("Pay %s %s to %q, account %q", act.Amount, act.Currency, act.Payee.Name, act.Payee.Account)
	}
	if s.BindingMessage == "" {
		return fmt.Sprintf("%s. Asked for by %q", what, s.ClientName)
	}
	return fmt.Sprintf("%s. Asked for by %q, with the message %q", what, s.ClientName, s.BindingMessage)
}

// Text is the statement as canonical JSON (RFC 8785), which no release can spell otherwise.
func (s Statement) Text() string {
	text, _ := json.Marshal(s, jsontext.AllowInvalidUTF8(true)) // it holds only text and a time
	canonical := jsontext.Value(text)
	_ = canonical.Canonicalize() // it has just been written
	return string(canonical)
}

// Digest returns that of the statement's text.
func (s Statement) Digest() Digest { return DigestOf(s.Text()) }

// Digest is a SHA-256 in base64url, which is also how WebAuthn spells a challenge.
// It is stored unsealed, so that the tree vouches for what a sealed field holds even against the holder of the keys.
type Digest string

// DigestOf returns that of a text.
func DigestOf(text string) Digest {
	sum := sha256.Sum256([]byte(text))
	return Digest(base64.RawURLEncoding.EncodeToString(sum[:]))
}
