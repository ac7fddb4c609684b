package admin

import (
	"cmp"
	"context"
	"slices"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/transfer/portable"
	"pin.internal/identity/internal/user"
)

// Directory finds and lists accounts as they are now. It changes nothing, so its callers keep the audit.
type Directory struct {
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
	Numbers    commands.Numbers
}

// User returns any user's state.
func (s Directory) User(ctx context.Context, admin commands.Admin, userID id.User) (*user.User, error) {
	u, _, err := s.Journal.Read(ctx, commands.ByAdmin(admin, userID))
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

// Find returns the account that has a number, and then those that had it, the latest first.
// While the read model is away, the one that has it can still be found, so that its sessions can be ended.
func (s Directory) Find(ctx context.Context, admin commands.Admin, number phone.Number) (found []Found, lacksFormer bool, _ error) {
	holder, err := s.Numbers.HolderOf(ctx, number, func(userID id.User) journal.Request { return commands.ByAdmin(admin, userID) })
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

// List returns a page of users as they are now.
func (s Directory) List(ctx context.Context, q projections.UserQuery) (_ []*user.User, next *string, _ error) {
	ids, next, err := s.ReadModels.Users(ctx, q)
	if err != nil {
		return nil, nil, err
	}
	states, err := s.Journal.Peek(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	return slices.DeleteFunc(states, func(u *user.User) bool { return u.Profile().Erased }), next, nil
}

// Export leaves out the numbers that only asked for a code.
func (s Directory) Export(ctx context.Context, q projections.UserQuery, withSecrets bool) (portable.Page, error) {
	states, next, err := s.List(ctx, q)
	page := portable.Page{Items: []portable.User{}, Damaged: []id.User{}, NextCursor: next}
	for _, u := range states {
		switch p := u.Profile(); {
		case p.Damaged || !u.Exists():
			page.Damaged = append(page.Damaged, p.ID)
		case !u.IsUnused():
			page.Items = append(page.Items, portable.Exported(p.ID, u.Export(s.Journal.Now()), withSecrets))
		}
	}
	return page, err
}
