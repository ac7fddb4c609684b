package commands

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/user"
)

// Invite registers a number as Invited. It sends no SMS.
func (s *Service) Invite(ctx context.Context, c Change, number phone.Number) (changed Changed, err error) {
	if c.User, err = s.enrol(ctx, number); err != nil {
		return Changed{}, err
	}
	return s.change(ctx, c, operation{name: events.InviteUser, decide: func(u *user.User, _ time.Time, _ *events.AdminResult) ([]events.Event, error) {
		return u.Invite(number)
	}})
}

// FindUser returns the profile with a number, if there is one. Call it inside Audited.
func (s *Service) FindUser(ctx context.Context, number phone.Number) (profile user.Profile, found bool, err error) {
	userID, err := s.Vault.Find(ctx, number)
	if err != nil || userID.IsZero() {
		return profile, false, err
	}
	u, _, err := s.Journal.Read(ctx, userID)
	if err != nil || !u.Exists() || u.Profile().Erased {
		return profile, false, err
	}
	return u.Profile(), true, nil
}

// enrol returns the id for a number, first finishing an erasure that was cut short.
func (s *Service) enrol(ctx context.Context, number phone.Number) (id.User, error) {
	userID, err := s.Vault.Enrol(ctx, number)
	if err != nil {
		return userID, err
	}
	if u, _, err := s.Journal.Read(ctx, userID); err != nil || !u.Profile().Erased {
		return userID, err
	}
	if err := s.Vault.Forget(ctx, userID); err != nil {
		return userID, err
	}
	return s.Vault.Enrol(ctx, number)
}
