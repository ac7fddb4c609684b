package wire

import (
	"encoding/json"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Profile is a user as they and an admin see it.
type Profile struct {
	ID                     id.User          `json:"id"`
	PhoneNumber            *string          `json:"phoneNumber"`
	FirstName              *string          `json:"firstName"`
	Email                  *string          `json:"email"`
	EmailConfirmed         bool             `json:"emailConfirmed,omitzero"`
	Status                 events.Status    `json:"status,omitempty"`
	PhoneNumberConfirmedAt *time.Time       `json:"phoneNumberConfirmedAt"`
	LastSignInAt           *time.Time       `json:"lastSignInAt"`
	TwoFactorEnabled       bool             `json:"twoFactorEnabled"`
	HasPinCode             bool             `json:"hasPinCode"`
	HasPassword            bool             `json:"hasPassword"`
	StrongSignInEnabled    bool             `json:"strongSignInEnabled,omitzero"`
	HasTOTP                bool             `json:"hasTotp,omitzero"`
	HasPasskey             bool             `json:"hasPasskey,omitzero"`
	NextAction             user.NextAction  `json:"nextAction,omitempty"`
	Probation              *Probation       `json:"probation,omitempty"`
	Exposed                []events.Setting `json:"exposed,omitempty"`
	AddedByIntruder        []events.Setting `json:"addedByIntruder,omitempty"`
	Claims                 json.RawMessage  `json:"claims,omitempty"`
}

// ProfileOf returns the body for a profile.
func ProfileOf(p user.Profile) Profile {
	return Profile{
		ID: p.ID, PhoneNumber: OrNull(p.Phone.E164()), FirstName: OrNull(p.Public.FirstName), Email: OrNull(p.Email), Status: p.Status,
		PhoneNumberConfirmedAt: OrNull(p.PhoneConfirmedAt), LastSignInAt: OrNull(p.LastSignInAt),
		TwoFactorEnabled: p.TwoFactor, HasPinCode: p.HasPinCode, HasPassword: p.HasPassword, NextAction: p.NextAction(),
		StrongSignInEnabled: p.Strong, HasTOTP: p.HasTOTP, HasPasskey: p.Passkeys > 0, Probation: ProbationOf(p.Probation),
		Claims: json.RawMessage(p.Claims), EmailConfirmed: p.EmailConfirmed, Exposed: p.Exposed, AddedByIntruder: p.Planted,
	}
}

// Probation says until when a device is not trusted, and which step-ups would end that sooner.
type Probation struct {
	Until  *time.Time      `json:"until"`
	Proofs []events.Method `json:"proofs"`
}

// ProbationOf returns nil for a device that is trusted.
func ProbationOf(p *user.Probation) *Probation {
	if p == nil {
		return nil
	}
	return &Probation{OrNull(p.Until), p.Proofs}
}

// User is an account as an admin sees it.
type User struct {
	Profile
	RegisteredAt time.Time  `json:"registeredAt"`
	LockoutUntil *time.Time `json:"lockoutUntil"`
	Erased       bool       `json:"erased"`
	Damaged      bool       `json:"damaged,omitempty"`
	Held         bool       `json:"held,omitempty"`
	Blocked      bool       `json:"blocked,omitempty"`
	Former       *Former    `json:"former,omitempty"`
}

// Former is set in the answer to a search for a number that the account has left.
type Former struct {
	PhoneNumber string    `json:"phoneNumber"`
	LeftAt      time.Time `json:"leftAt"`
}

// UserOf returns the body for an account.
func UserOf(p user.Profile, now time.Time) User {
	body := User{
		Profile: ProfileOf(p), RegisteredAt: p.RegisteredAt, Erased: p.Erased, Damaged: p.Damaged, Held: p.Held, Blocked: p.Blocked,
	}
	if now.Before(p.LockedUntil) {
		body.LockoutUntil = &p.LockedUntil
	}
	return body
}

// Changed answers an admin's change.
type Changed struct {
	UserID               id.User          `json:"userId"`
	Status               events.Status    `json:"status"`
	RevokedSessionsCount int              `json:"revokedSessionsCount"`
	RevokedSessionIDs    []id.Session     `json:"revokedSessionIds"`
	ActiveSuccessorID    id.Session       `json:"activeSuccessorId,omitzero"`
	Undone               []events.Setting `json:"undone,omitzero"`
}
