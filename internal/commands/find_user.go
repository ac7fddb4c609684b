package commands

import (
	"cmp"
	"context"

	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// User returns any user's state.
func (s Directory) User(ctx context.Context, admin Admin, userID id.User) (*user.User, error) {
	u, _, err := s.Journal.Read(ctx, byAdmin(admin, userID))
	if err == nil && !u.Exists() {
		err = fault.UserNotFound
	}
	return u, err
}

// Found is an account that has a number or, if Former is set, had it.
type Found struct {
	user.Profile
	Former *projections.FormerHolder
}

// FindUsers returns the account that has a number, and then those that had it, the latest first.
// While the read model is away, the one that has it can still be found, so that its sessions can be ended.
func (s Directory) FindUsers(ctx context.Context, admin Admin, number phone.Number) (found []Found, lacksFormer bool, _ error) {
	holder, err := s.Numbers.holderOf(ctx, number, func(userID id.User) journal.Request { return byAdmin(admin, userID) })
	if err != nil {
		return nil, false, err
	}
	if holder != nil && holder.Has(number) {
		profile := holder.Profile()
		profile.Phone = cmp.Or(profile.Phone, number) // a damaged account may have lost it
		found = append(found, Found{Profile: profile})
	}
	formers, err := s.ReadModels.FormerHolders(ctx, number)
	if err != nil {
		return found, true, nil
	}
	for i := 0; i < len(formers) && err == nil; i++ {
		var u *user.User
		if u, err = s.User(ctx, admin, formers[i].User); err == nil && !u.Profile().Erased &&
			(found == nil || found[0].ID != formers[i].User) {
			found = append(found, Found{u.Profile(), &formers[i]})
		}
	}
	return found, false, err
}

// holderOf returns the account that has a number or has left it lately, or nil.
func (s Numbers) holderOf(ctx context.Context, number phone.Number, request func(id.User) journal.Request) (*user.User, error) {
	userID, err := s.Vault.Find(ctx, number)
	if err != nil || userID.IsZero() {
		return nil, err
	}
	u, now, err := s.Journal.Read(ctx, request(userID))
	if err != nil || !u.Exists() || u.HasLetGo(number, now) {
		return nil, err
	}
	return u, nil
}
