package events

import (
	"time"

	"pin.internal/identity/internal/platform/id"
)

// Probation is the terms on which a new device is let in with one proof. It is zero for a device that is trusted at once.
type Probation struct {
	// Until is when time ends it. With IfSignedIn, which format 3 lacks, the device must have stayed signed in till then.
	Until      time.Time `json:"until,omitzero"`
	IfSignedIn bool      `json:"ifSignedIn,omitzero"`
	// Prolonged says that time no longer ends it, after a ProbationProlonged.
	Prolonged bool `json:"prolonged,omitzero"`
	// Dormant says that time alone does not end it, since the number may have a new owner.
	Dormant bool `json:"dormant,omitzero"`
	// NeedsStrong says that only a passkey or an app ends it early.
	NeedsStrong bool `json:"needsStrong,omitzero"`
}

// IsZero reports whether there is no probation.
func (p Probation) IsZero() bool { return p.Until.IsZero() && !p.Dormant && !p.Prolonged }

// ProbationEnded trusts a device before its time is up, for a proof, on an admin's word or because a trusted device Vouched.
type ProbationEnded struct {
	SessionID   id.Session     `json:"sessionId"`
	KnownDevice id.KnownDevice `json:"knownDevice"`
	Vouched     bool           `json:"vouched,omitzero"`
}

// ProbationProlonged takes the end off some probations, since time must not decide what the owner can, or has had no chance to.
type ProbationProlonged struct {
	KnownDevices []id.KnownDevice `json:"knownDevices"`
}

// DeviceDismissed forgets a device that was on probation, and takes back what it had filled in.
type DeviceDismissed struct {
	KnownDevice id.KnownDevice `json:"knownDevice"`
	Withdrawn   []Setting      `json:"withdrawn,omitempty"`
}

// ChangeRefused is an attempt of a device on probation at the number, a factor or the email.
type ChangeRefused struct {
	Setting Setting `json:"setting"`
}

func (*ChangeRefused) about() About { return About{"ChangeRefusedEvent", Attempt, noNotice} }
func (*ProbationEnded) about() About {
	return About{"ProbationEndedEvent", Consequence, "ProbationEnded"}
}
func (*ProbationProlonged) about() About {
	return About{"ProbationProlongedEvent", Consequence, noNotice}
}
func (*DeviceDismissed) about() About {
	return About{"DeviceDismissedEvent", Consequence, "DeviceDismissed"}
}

func init() { register(&ChangeRefused{}, &ProbationEnded{}, &ProbationProlonged{}, &DeviceDismissed{}) }
