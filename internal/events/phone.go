package events

import (
	"time"

	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// PhoneCodeRequested is a code for a number that the account may move to. It signs nobody in.
type PhoneCodeRequested struct {
	RequestID id.CodeRequest         `json:"requestId"`
	ExpiresAt time.Time              `json:"expiresAt"`
	Hash      Personal[CodeHash]     `json:"hash,omitzero"`
	Phone     Personal[phone.Number] `json:"phone,omitzero"`
}

// PhoneMoveStarted is found only in data of format 2. It lets the vault lead a number to this account.
type PhoneMoveStarted struct {
	Phone     Personal[phone.Number] `json:"phone,omitzero"`
	RequestID id.CodeRequest         `json:"requestId,omitzero"`
}

// PhoneChanged moves the account to another number, and spends every code.
type PhoneChanged struct {
	Phone Personal[phone.Number] `json:"phone,omitzero"`
	// Proven says that a code reached the number.
	Proven    bool           `json:"proven,omitzero"`
	RequestID id.CodeRequest `json:"requestId,omitzero"`
}

func (*PhoneCodeRequested) about() About { return About{"PhoneCodeRequestedEvent", Attempt, noNotice} }
func (*PhoneMoveStarted) about() About {
	return About{"PhoneMoveStartedEvent", ProfileChange, noNotice}
}
func (*PhoneChanged) about() About { return About{"PhoneChangedEvent", SecurityChange, "PhoneChanged"} }

func init() { register(&PhoneCodeRequested{}, &PhoneMoveStarted{}, &PhoneChanged{}) }
