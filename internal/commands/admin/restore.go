package admin

import (
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/user"
)

// Restoring makes accounts safe after the database has lost changes, the keys have leaked, or an app is removed.
// It needs neither a replica nor a read model.
type Restoring struct {
	Journal  *journal.Journal
	Vault    *vault.Vault
	Keys     *keyring.Keyring
	Numbers  commands.Numbers
	Operator id.User
	Reason   string
	// DryRun changes nothing, and takes every number to be free.
	DryRun bool
}

func (r Restoring) update(ctx context.Context, userID id.User, decide journal.Decision) (journal.Outcome, error) {
	by := journal.Request{User: userID, Actor: events.Actor{Kind: events.Operator, ID: r.Operator}, Priority: journal.ByAdmin}
	return r.Journal.Update(ctx, by, decide)
}

func (r Restoring) request() user.AdminRequest {
	return user.AdminRequest{Admin: r.Operator, Comment: r.Reason}
}

// Account repeats what an account has lost, and returns what is left for a person.
func (r Restoring) Account(ctx context.Context, userID id.User, lost user.Lost) (needs []user.Need, _ error) {
	u, now, err := r.Journal.Read(ctx, journal.Request{User: userID, Priority: journal.ByAdmin})
	if err != nil {
		return nil, err
	}
	if r.DryRun {
		_, needs = u.Restore(lost, lost.Number != "", r.request(), now)
		return needs, nil
	}
	hasNumber, err := r.reserve(ctx, u, lost)
	if err != nil {
		return nil, err
	}
	outcome, err := r.update(ctx, userID, func(u *user.User, now time.Time) (decided []events.Event, _ error) {
		if decided, needs = u.Restore(lost, hasNumber, r.request(), now); len(decided) == 0 {
			return nil, nil
		}
		acted := &events.AdminActed{Operation: events.Restore, Key: id.NewIdempotencyKey(), Fingerprint: r.Keys.Fingerprints(userID[:])[0]}
		summarise(&acted.Result, u, decided, now)
		return append(decided, acted), nil
	})
	if err != nil {
		return nil, err
	}
	if outcome.User.Profile().Erased {
		return needs, r.Vault.Forget(ctx, userID)
	}
	key, err := r.Vault.Key(ctx, userID)
	if key == nil && outcome.User.Exists() {
		needs = append(needs, user.NeedsMending)
	}
	return needs, err
}

// reserve takes the number again that an account took in the lost time. An account that the database lacks also gets its key.
func (r Restoring) reserve(ctx context.Context, u *user.User, lost user.Lost) (reserved bool, err error) {
	userID := u.Profile().ID
	switch {
	case lost.Number == "" || lost.Erased || u.Profile().Erased || lost.CanBeImportedAgain():
		return false, nil
	case u.Exists():
		err = r.Numbers.Claim(ctx, lost.Number, userID)
	default:
		var owners []id.User
		if err = r.Numbers.Free(ctx, lost.Number, userID); err == nil {
			owners, err = r.Vault.EnrolAs(ctx, []id.User{userID}, []phone.Number{lost.Number})
		}
		if err == nil && owners[0] != userID {
			err = r.Numbers.Claim(ctx, lost.Number, userID)
		}
	}
	if errors.Is(err, fault.PhoneTaken) || errors.Is(err, fault.ConcurrencyConflict) || errors.Is(err, journal.ErrDamaged) {
		return false, nil
	}
	return err == nil, err
}

// AppSessions ends a user's sessions in one app, and counts them.
func (r Restoring) AppSessions(ctx context.Context, userID id.User, app events.App) (int, error) {
	outcome, err := r.update(ctx, userID, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.EndApp(app, r.request(), now), nil
	})
	return len(outcome.Events), err
}

// Sessions ends all of a user's sessions.
func (r Restoring) Sessions(ctx context.Context, userID id.User) error {
	_, err := r.update(ctx, userID, func(u *user.User, now time.Time) ([]events.Event, error) {
		return u.EndUntrusted(r.request(), now), nil
	})
	return err
}
