package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
)

// Numbers keeps each phone number to one account.
type Numbers struct {
	Journal *journal.Journal
	Vault   *vault.Vault
	Now     func() time.Time
}

// HolderOf returns the account that has a number or has left it lately, or nil.
func (s Numbers) HolderOf(ctx context.Context, number phone.Number, request func(id.User) journal.Request) (*user.User, error) {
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

var errNumberClaimed = fmt.Errorf("%w: an account is moving to the number", fault.PhoneTaken)

// Claim reserves a number for an account that is about to move to it.
func (s Numbers) Claim(ctx context.Context, number phone.Number, forUser id.User) error {
	if err := s.Free(ctx, number, forUser); err != nil {
		return err
	}
	return s.Vault.Claim(ctx, number, forUser, s.Now())
}

// Free fails with fault.PhoneTaken if another account keeps the number. Merely asking for a code must not claim one for good.
func (s Numbers) Free(ctx context.Context, number phone.Number, forUser id.User) error {
	holder, err := s.Vault.Find(ctx, number)
	if err != nil || holder.IsZero() || holder == forUser {
		return err
	}
	asOf := s.Now()
	outcome, err := s.Journal.Update(ctx, Anonymously(holder), func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.GiveUpNumber(number, now)
	})
	if err != nil {
		return err
	}
	if outcome.User.Profile().Erased {
		return s.Vault.Forget(ctx, holder)
	}
	if released, err := s.Vault.Release(ctx, number, holder, asOf); !released {
		return cmp.Or(err, errNumberClaimed)
	}
	return err
}

// WithOwnerOf gives a number an id if it has none. If its holder turns out to have no right to it any more, it frees it and starts again.
func (s Numbers) WithOwnerOf(ctx context.Context, number phone.Number, do func(id.User) error) error {
	for {
		userID, err := s.Vault.Enrol(ctx, number)
		if err != nil {
			return err
		}
		if err := do(userID); !errors.Is(err, user.ErrNumberFree) {
			return err
		}
		if err := s.Free(ctx, number, id.User{}); err != nil {
			return err
		}
	}
}
