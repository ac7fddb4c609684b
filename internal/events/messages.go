package events

import "pin.internal/identity/internal/platform/id"

// Channel is a way to reach the owner.
type Channel string

// The channels.
const (
	BySMS   Channel = "sms"
	ByEmail Channel = "email"
)

// Topic is what a message to the owner is about.
type Topic string

// The topics.
const (
	AboutNewDevice Topic = "newDevice"
	AboutChange    Topic = "change"
	// AboutLeaving is a change, told to the number or the address that the account has just left.
	AboutLeaving Topic = "leaving"
	// AboutAddress asks to confirm an email address. It is the only mail that goes to one which is not confirmed.
	AboutAddress Topic = "address"
)

// Language is the tag of one that the service speaks. Empty means the default one.
type Language string

// MessageDue is one message to the owner. It holds all that its text needs, so that the relay needs no state.
type MessageDue struct {
	Topic    Topic            `json:"topic"`
	Channel  Channel          `json:"channel"`
	To       Personal[string] `json:"to,omitzero"`
	Language Language         `json:"language,omitzero"`
	Changes  []Notice         `json:"changes,omitempty"`
	// SessionID, Platform and Device are the actor's, unless staff have acted. Method is how a new device has signed in.
	SessionID id.Session       `json:"sessionId,omitzero"`
	Platform  Platform         `json:"platform,omitzero"`
	Device    Personal[Device] `json:"device,omitzero"`
	Method    Method           `json:"method,omitzero"`
	// App is the one that the actor has used, or was signing in to.
	App App `json:"app,omitzero"`
	// OnProbation says that the actor is. Such messages have an allowance of their own.
	OnProbation bool `json:"onProbation,omitzero"`
	// Last says that the allowance is spent, so that more of the same may go untold.
	Last bool `json:"last,omitzero"`
	// Brief leaves out the device, the place and the link, for a number or address that a disowned device has set.
	// That is still told, since it may be hers, and the disowner the intruder.
	Brief bool `json:"brief,omitzero"`
}

// LanguageUsed sets the language of the owner's messages.
type LanguageUsed struct {
	Language Language `json:"language"`
}

// EmailConfirmed says that the link in a mail to the account's address was followed.
type EmailConfirmed struct{}

func (*MessageDue) about() About     { return About{"MessageDueEvent", Consequence, noNotice} }
func (*LanguageUsed) about() About   { return About{"LanguageUsedEvent", Consequence, noNotice} }
func (*EmailConfirmed) about() About { return About{"EmailConfirmedEvent", ProfileChange, noNotice} }

func init() { register(&MessageDue{}, &LanguageUsed{}, &EmailConfirmed{}) }
