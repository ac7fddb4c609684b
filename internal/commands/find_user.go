package commands

import (
	"cmp"
	"context"

	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/user"
)

// User returns any user's profile. Call it inside Audited.
func (s *Service) User(ctx context.Context, admin Admin, userID id.User) (user.Profile, error) {
	u, _, err := s.Journal.Read(ctx, byAdmin(admin, userID))
	if err != nil {
		return user.Profile{}, err
	}
	if !u.Exists() {
		return user.Profile{}, fault.UserNotFound
	}
	return u.Profile(), nil
}

// FindUser returns the profile with a number, if there is one. Call it inside Audited.
func (s *Service) FindUser(ctx context.Context, admin Admin, number phone.Number) (_ user.Profile, found bool, _ error) {
	return s.findUser(ctx, number, func(userID id.User) journal.Request { return byAdmin(admin, userID) })
}

func (s *Service) findUser(
	ctx context.Context, number phone.Number, request func(id.User) journal.Request,
) (profile user.Profile, found bool, err error) {
	userID, err := s.Vault.Find(ctx, number)
	if err != nil || userID.IsZero() {
		return profile, false, err
	}
	u, _, err := s.Journal.Read(ctx, request(userID))
	if err != nil || !u.Exists() || u.Profile().Erased {
		return profile, false, err
	}
	profile = u.Profile()
	profile.Phone = cmp.Or(profile.Phone, number) // a damaged account may have lost it
	return profile, true, nil
}
