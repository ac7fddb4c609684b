package events

import (
	"time"

	"pin.internal/identity/internal/platform/id"
)

// ApprovalAsked begins an approval, which waits until ExpiresAt.
type ApprovalAsked struct {
	ID           id.Approval         `json:"id"`
	Client       App                 `json:"client"`
	Registration Registration        `json:"registration,omitzero"`
	Statement    Personal[Statement] `json:"statement,omitzero"`
	Digest       Digest              `json:"digest"`
	ExpiresAt    time.Time           `json:"expiresAt"`
	// Audiences are the services that may spend it, beside the client.
	Audiences []string `json:"audiences,omitempty"`
	// Strong says that the client takes only a passkey or an authenticator's code.
	Strong bool `json:"strong,omitzero"`
	// Brought is set if a browser has brought the request. Otherwise any trusted device may answer.
	Brought Brought `json:"brought,omitzero"`
	// Agent is the member of staff who verifies a caller with it.
	Agent id.User `json:"agent,omitzero"`
}

// Brought names a pushed request, and the browser that alone may answer it.
type Brought struct {
	Request  id.Ticket `json:"request"`
	PushedAt time.Time `json:"pushedAt"`
	Browser  id.Family `json:"browser"`
}

// Assent is when and how an approval was given. The ages are those at that time, in seconds.
type Assent struct {
	At             time.Time `json:"approvedAt"`
	Method         Method    `json:"method"`
	FactorAge      int64     `json:"factorAge"`
	DeviceTrustAge int64     `json:"deviceTrustAge"`
}

// Signature is a passkey's answer to a challenge, and the key that checks it. Each part is in base64url.
type Signature struct {
	PublicKey         string `json:"publicKey"`
	AuthenticatorData string `json:"authenticatorData"`
	ClientData        string `json:"clientDataJSON"`
	Value             string `json:"signature"`
}

// ApprovalGiven makes an approval spendable until ExpiresAt.
type ApprovalGiven struct {
	ID        id.Approval         `json:"id"`
	SessionID id.Session          `json:"sessionId"`
	Proof     Proof               `json:"proof"`
	Assent    Assent              `json:"assent"`
	Signature Personal[Signature] `json:"signature,omitzero"`
	ExpiresAt time.Time           `json:"expiresAt"`
}

// ApprovalDeclined is the owner's no. Unasked means "I did not ask for this".
type ApprovalDeclined struct {
	ID      id.Approval `json:"id"`
	Client  App         `json:"client"`
	Unasked bool        `json:"unasked,omitzero"`
	// TooLate says that it was spent already, and stays so.
	TooLate bool `json:"tooLate,omitzero"`
}

// ApprovalCancelled ends one that was not spent, because of something else in the same request.
type ApprovalCancelled struct {
	ID id.Approval `json:"id"`
}

// ApprovalSpent uses an approval up. It holds the whole answer, for a retry with the same Key.
type ApprovalSpent struct {
	ID     id.Approval       `json:"id"`
	Client App               `json:"client"`
	Act    Personal[Act]     `json:"act,omitzero"`
	Assent Assent            `json:"assent"`
	Key    id.IdempotencyKey `json:"key"`
}

// ChangedByApp says that the same request has opened a way in, and is an app's. The Factors that it has set approve nothing for a while.
type ChangedByApp struct {
	// App is empty if the request came from a device that an app may have let in.
	App     App      `json:"app,omitzero"`
	Factors []Digest `json:"factors,omitempty"`
}

func (*ChangedByApp) about() About { return About{"ChangedByAppEvent", Consequence, noNotice} }
func (e *ApprovalAsked) about() About {
	if e.Brought != (Brought{}) { // she is looking at it, and needs no push
		return About{"ApprovalAskedEvent", Consequence, noNotice}
	}
	return About{"ApprovalAskedEvent", Consequence, "ApprovalAsked"}
}
func (*ApprovalGiven) about() About    { return About{"ApprovalGivenEvent", Attempt, noNotice} }
func (*ApprovalDeclined) about() About { return About{"ApprovalDeclinedEvent", Attempt, noNotice} }
func (*ApprovalCancelled) about() About {
	return About{"ApprovalCancelledEvent", Consequence, noNotice}
}
func (*ApprovalSpent) about() About { return About{"ApprovalSpentEvent", Consequence, noNotice} }

func init() {
	register(&ApprovalAsked{}, &ApprovalGiven{}, &ApprovalDeclined{}, &ApprovalCancelled{}, &ApprovalSpent{}, &ChangedByApp{})
}
