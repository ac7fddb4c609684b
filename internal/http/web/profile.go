package web

import (
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// Profile is a user as they and an admin see it.
type Profile struct {
	ID                     id.User         `json:"id"`
	PhoneNumber            *string         `json:"phoneNumber"`
	FirstName              *string         `json:"firstName"`
	Email                  *string         `json:"email"`
	Status                 events.Status   `json:"status,omitempty"`
	PhoneNumberConfirmedAt *time.Time      `json:"phoneNumberConfirmedAt"`
	LastSignInAt           *time.Time      `json:"lastSignInAt"`
	TwoFactorEnabled       bool            `json:"twoFactorEnabled"`
	HasPinCode             bool            `json:"hasPinCode"`
	HasPassword            bool            `json:"hasPassword"`
	StrongSignInEnabled    bool            `json:"strongSignInEnabled,omitzero"`
	HasTOTP                bool            `json:"hasTotp,omitzero"`
	HasPasskey             bool            `json:"hasPasskey,omitzero"`
	NextAction             user.NextAction `json:"nextAction,omitempty"`
	Probation              *Probation      `json:"probation,omitempty"`
}

// ProfileOf returns the body for a profile.
func ProfileOf(p user.Profile) Profile {
	return Profile{
		ID: p.ID, PhoneNumber: OrNull(p.Phone.E164()), FirstName: OrNull(p.Public.FirstName), Email: OrNull(p.Email), Status: p.Status,
		PhoneNumberConfirmedAt: OrNull(p.PhoneConfirmedAt), LastSignInAt: OrNull(p.LastSignInAt),
		TwoFactorEnabled: p.TwoFactor, HasPinCode: p.HasPinCode, HasPassword: p.HasPassword, NextAction: p.NextAction(),
		StrongSignInEnabled: p.Strong, HasTOTP: p.HasTOTP, HasPasskey: p.Passkeys > 0, Probation: ProbationOf(p.Probation),
	}
}
