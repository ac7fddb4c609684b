package events

import (
	"pin.internal/identity/internal/auth/secret"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// Status is the standing of an account.
type Status string

// The statuses of an account.
const (
	Invited Status = "Invited"
	Active  Status = "Active"
	Blocked Status = "Blocked"
	Closed  Status = "Archived"
)

// Statuses lists every Status.
var Statuses = []Status{Invited, Active, Blocked, Closed}

// PublicProfile is what other services know of a person. Each event that they hear of
// carries all of it, so that the relay needs no state.
type PublicProfile struct {
	FirstName   string `json:"firstName,omitempty"`
	ReferrerURL string `json:"referrerUrl,omitempty"`
}

// UserRegistered opens a user's stream, as Invited.
type UserRegistered struct {
	Phone Personal[phone.Number] `json:"phone,omitzero"`
}

// UserRenamed fills or changes the first name.
type UserRenamed struct {
	Status Status                  `json:"status"`
	Public Personal[PublicProfile] `json:"card,omitzero"`
	// FilledBy, here and below, is the device on probation that filled the gap.
	FilledBy id.KnownDevice `json:"filledBy,omitzero"`
}

// EmailChanged sets the email address.
type EmailChanged struct {
	Email    Personal[string] `json:"email,omitzero"`
	FilledBy id.KnownDevice   `json:"filledBy,omitzero"`
	// Confirmed is set by an undo that brings back an address which was.
	Confirmed bool `json:"confirmed,omitzero"`
}

// UserStatusChanged is a block, an unblock, a closing or a reopening.
type UserStatusChanged struct {
	Status Status                  `json:"status"`
	Public Personal[PublicProfile] `json:"card,omitzero"`
	// Reopens says that the account was closed until now.
	Reopens bool `json:"reopens,omitzero"`
}

// UserErased orders the person's key to be deleted.
type UserErased struct {
	// Unused says that the account had only ever asked for a code, so no other service has heard of it.
	Unused bool `json:"unused,omitzero"`
}

// CredentialSet sets or replaces the PIN or the password.
type CredentialSet struct {
	Method   Method                `json:"method"`
	Hash     Personal[secret.Hash] `json:"hash,omitzero"`
	FilledBy id.KnownDevice        `json:"filledBy,omitzero"`
}

// TwoFactorSet turns two-factor sign-in on or off.
type TwoFactorSet struct {
	Enabled bool `json:"enabled"`
}

// SecurityReset clears every known device, lockout and pending code, and every factor but those that it holds.
type SecurityReset struct {
	// Undo says that it goes back to an earlier time. Remaining is what it could not take back.
	Undo      bool      `json:"undo,omitzero"`
	Remaining []Setting `json:"remaining,omitempty"`

	TwoFactor     bool                    `json:"twoFactor,omitzero"`
	Strong        bool                    `json:"strong,omitzero"`
	Authenticator Personal[Authenticator] `json:"authenticator,omitzero"`
	// Step is that of the app's last code which worked.
	Step     int64                     `json:"step,omitzero"`
	Passkeys Personal[*[]WholePasskey] `json:"passkeys,omitzero"`
}

// Claims are the operator's own, as a JSON object. Empty means none.
type Claims string

// ClaimsSet replaces what tokens carry under "ext".
type ClaimsSet struct {
	Claims Personal[Claims] `json:"claims,omitzero"`
}

// LegalHoldSet places or releases a hold, under which the person cannot be erased.
type LegalHoldSet struct {
	Held bool `json:"held"`
}

func (*UserRegistered) about() About { return About{"UserRegisteredEvent", Consequence, noNotice} }
func (*UserRenamed) about() About    { return About{"UserRenamedEvent", ProfileChange, noNotice} }
func (*EmailChanged) about() About   { return About{"EmailChangedEvent", SecurityChange, "EmailChanged"} }
func (*UserStatusChanged) about() About {
	return About{"UserStatusChangedEvent", ProfileChange, noNotice}
}
func (*UserErased) about() About { return About{"UserErasedEvent", Consequence, noNotice} }
func (e *CredentialSet) about() About {
	return About{"CredentialSetEvent", SecurityChange, Notice(e.Method) + "Set"}
}
func (e *TwoFactorSet) about() About {
	return About{"TwoFactorSetEvent", SecurityChange, switched("TwoFactor", e.Enabled)}
}
func (*SecurityReset) about() About { return About{"SecurityResetEvent", Consequence, "SecurityReset"} }
func (*ClaimsSet) about() About     { return About{"ClaimsSetEvent", Consequence, noNotice} }
func (*LegalHoldSet) about() About  { return About{"LegalHoldSetEvent", Consequence, noNotice} }

func init() {
	register(&UserRegistered{}, &UserRenamed{}, &EmailChanged{}, &UserStatusChanged{}, &UserErased{})
	register(&CredentialSet{}, &TwoFactorSet{}, &SecurityReset{}, &ClaimsSet{}, &LegalHoldSet{})
}
