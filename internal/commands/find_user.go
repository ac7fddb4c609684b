package commands

import (
	"context"
	"errors"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/user"
)

// User returns any user's profile. For an admin, call it inside Audited.
func (s *Service) User(ctx context.Context, userID id.User) (user.Profile, error) {
	u, _, err := s.Journal.Read(ctx, userID)
	if err != nil {
		return user.Profile{}, err
	}
	if !u.Exists() {
		return user.Profile{}, fault.UserNotFound
	}
	return u.Profile(), nil
}

// FindUser returns the profile with a number, if there is one. For an admin, call it inside Audited.
func (s *Service) FindUser(ctx context.Context, number phone.Number) (profile user.Profile, found bool, err error) {
	userID, err := s.Vault.Find(ctx, number)
	if err != nil || userID.IsZero() {
		return profile, false, err
	}
	u, _, err := s.Journal.Read(ctx, userID)
	if errors.Is(err, events.ErrBrokenChain) || errors.Is(err, journal.ErrKeyLost) {
		return user.Profile{ID: userID, Phone: number}, true, nil // an investigator needs the id most of all now
	}
	if err != nil || !u.Exists() || u.Profile().Erased {
		return profile, false, err
	}
	return u.Profile(), true, nil
}
