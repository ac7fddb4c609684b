package ledger

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// State is an account at an instant.
type State struct {
	UserID id.User   `json:"userId"`
	At     time.Time `json:"at"`
	// Status is absent before the registration.
	Status       events.Status `json:"status,omitempty"`
	FirstName    string        `json:"firstName,omitempty"`
	HasPinCode   bool          `json:"hasPinCode"`
	HasPassword  bool          `json:"hasPassword"`
	TwoFactor    bool          `json:"twoFactorEnabled"`
	Strong       bool          `json:"strongSignInEnabled,omitzero"`
	HasTOTP      bool          `json:"hasTotp,omitzero"`
	HasPasskey   bool          `json:"hasPasskey,omitzero"`
	Held         bool          `json:"held,omitzero"`
	LockoutUntil time.Time     `json:"lockoutUntil,omitzero"`
	Sessions     []Session     `json:"sessions"`
	ChainIntact  bool          `json:"chainIntact"`
}

// Session is a device that was signed in at the instant.
type Session struct {
	ID         id.Session                `json:"id"`
	FamilyID   id.Family                 `json:"familyId"`
	Status     projections.SessionStatus `json:"status"`
	SignedInAt time.Time                 `json:"signedInAt"`
	CreatedAt  time.Time                 `json:"createdAt"`
	ExpiresAt  time.Time                 `json:"expiresAt"`
	Device     Device                    `json:"device"`
	Probation  bool                      `json:"onProbation,omitzero"`
}

// StateAt folds a user's stream up to and including an instant, with the code that commands use.
func (l *Ledger) StateAt(ctx context.Context, userID id.User, at time.Time) (State, error) {
	r, err := l.replay(ctx, l.replays, userID, replayed{}, func(_ *user.User, s step) bool { return !s.At.After(at) })
	if err != nil {
		return State{}, err
	}
	p := r.user.Profile()
	state := State{
		UserID: userID, At: at.UTC(), Status: p.Status, FirstName: p.Public.FirstName,
		HasPinCode: p.HasPinCode, HasPassword: p.HasPassword, TwoFactor: p.TwoFactor, Held: p.Held,
		Strong: p.Strong, HasTOTP: p.HasTOTP, HasPasskey: p.Passkeys > 0,
		Sessions: []Session{}, ChainIntact: r.intact,
	}
	if at.Before(p.LockedUntil) {
		state.LockoutUntil = p.LockedUntil
	}
	for _, s := range r.user.ActiveSessions(at) {
		state.Sessions = append(state.Sessions, Session{
			ID: s.ID, FamilyID: id.FamilyOf(s.ID), Status: projections.Active, SignedInAt: s.SignedInAt, CreatedAt: s.CreatedAt,
			ExpiresAt: s.ExpiresAt, Device: Device{Platform: s.Platform, Device: s.Device}, Probation: r.user.ProbationOf(s, at) != nil,
		})
	}
	return state, nil
}
