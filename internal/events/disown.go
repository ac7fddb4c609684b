package events

import (
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/id"
)

// Disowner is what has said that a device is not the owner's.
type Disowner string

// The disowners.
const (
	TrustedDevice Disowner = "trustedDevice"
	NewDevice     Disowner = "newDevice"
	NoticeLink    Disowner = "link"
)

// KnownSecret is a PIN or password that a disowned device has shown or set.
type KnownSecret struct {
	Method Method      `json:"method"`
	Hash   secret.Hash `json:"hash"`
}

// DeviceDisowned is "this wasn't me". Revocations of their own end the device's sessions.
type DeviceDisowned struct {
	// SessionID is the sign-in that was named, and Device where that came from.
	SessionID   id.Session       `json:"sessionId"`
	Device      Personal[Device] `json:"device,omitzero"`
	KnownDevice id.KnownDevice   `json:"knownDevice,omitzero"`
	By          Disowner         `json:"by"`
	// Forgets is false if the device is trusted and the disowner is not. The fields below are then empty.
	Forgets bool `json:"forgets,omitzero"`
	// Firm says that a trusted device has spoken with a recent proof, and so is more than a stolen token.
	Firm    bool                     `json:"firm,omitzero"`
	Secrets Personal[*[]KnownSecret] `json:"secrets,omitzero"`
	// Exposed names those of the Secrets that the account still has.
	Exposed []Setting `json:"exposed,omitempty"`
	// Added and Passkeys are what the device has put on the account, and is still there.
	Added    []Setting    `json:"added,omitempty"`
	Passkeys []id.Passkey `json:"passkeys,omitempty"`
}

func (*DeviceDisowned) about() About {
	return About{"DeviceDisownedEvent", Consequence, "DeviceDisowned"}
}

func init() { register(&DeviceDisowned{}) }
