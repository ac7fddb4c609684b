package ledger

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// StateAt folds a user's stream up to and including an instant, with the code that commands use.
func (l *Ledger) StateAt(ctx context.Context, userID id.User, at time.Time) (wire.State, error) {
	r, err := l.replay(ctx, l.replays, userID, replayed{}, at, func(_ *user.User, s events.Step) bool { return !s.At.After(at) })
	if err != nil {
		return wire.State{}, err
	}
	p := r.user.Profile()
	state := wire.State{
		UserID: userID, At: at.UTC(), Status: p.Status, FirstName: p.Public.FirstName,
		HasPinCode: p.HasPinCode, HasPassword: p.HasPassword, TwoFactorEnabled: p.TwoFactor, Held: p.Held,
		StrongSignInEnabled: p.Strong, HasTOTP: p.HasTOTP, HasPasskey: p.Passkeys > 0,
		Sessions: []wire.Session{}, ChainIntact: r.intact,
	}
	if at.Before(p.LockedUntil) {
		state.LockoutUntil = p.LockedUntil
	}
	for _, s := range r.user.ActiveSessions(at) {
		state.Sessions = append(state.Sessions, wire.Session{
			ID: s.ID, FamilyID: id.FamilyOf(s.ID), Status: wire.Active, SignedInAt: s.SignedInAt, CreatedAt: s.CreatedAt,
			ExpiresAt: s.ExpiresAt, Device: wire.DeviceOf(s),
			OnProbation: r.user.ProbationOf(s, at) != nil,
		})
	}
	return state, nil
}
