package commands

import (
	"context"
	"slices"

	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/transfer/portable"
	"pin.internal/identity/internal/user"
)

// ListUsers returns a page of users as they are now.
func (s Directory) ListUsers(ctx context.Context, q projections.UserQuery) (_ []*user.User, next *string, _ error) {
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

// ExportUsers leaves out the numbers that only asked for a code.
func (s Directory) ExportUsers(ctx context.Context, q projections.UserQuery, withSecrets bool) (portable.Page, error) {
	states, next, err := s.ListUsers(ctx, q)
	page := portable.Page{Items: []portable.User{}, Damaged: []id.User{}, NextCursor: next}
	for _, u := range states {
		switch p := u.Profile(); {
		case p.Damaged || !u.Exists():
			page.Damaged = append(page.Damaged, p.ID)
		case !u.IsUnused():
			page.Items = append(page.Items, portable.Exported(p.ID, u.Export(), withSecrets))
		}
	}
	return page, err
}
