package maintenance

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/auth/clients"
	"pin.internal/identity/internal/commands/admin"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/relay"
)

// KeyRotation says how to replace every working key.
type KeyRotation struct {
	// Emergency withdraws the old keys, instead of accepting what they made.
	Emergency bool
	Operator  id.User
	// Wait is how long the new signing key is published before it signs.
	Wait time.Duration
	// Settle returns once every replica has reloaded its keys.
	Settle func()
	// Progress hears of each step, and of the share of it that is done.
	Progress func(step string, share float64)
}

// KeyRotator holds all that is stored under the working keys.
type KeyRotator struct {
	Keys       *keyring.Keyring
	Vault      *vault.Vault
	Clients    clients.Register
	Receivers  relay.Receivers
	Journal    *journal.Journal
	AuditQueue journal.AuditQueue
	Readers    Readers
}

// Run replaces every working key on running replicas, or goes on with a rotation that was cut short. Each step bears repeating.
func (s KeyRotator) Run(ctx context.Context, r KeyRotation) error {
	number, err := s.Keys.Announce(ctx, r.Emergency)
	if err != nil {
		return err
	}
	advance := func(step func(*keyring.Rotation)) error {
		defer r.Settle()
		return s.Keys.Advance(ctx, number, step)
	}
	for _, step := range []struct {
		name string
		run  func(report func(float64)) error
	}{
		{"Bringing the new keys into use", func(func(float64)) error {
			r.Settle()
			return advance(func(state *keyring.Rotation) {
				state.Stage, state.InUseFrom = keyring.InUse, cmp.Or(state.InUseFrom, s.Readers.Now().UTC())
			})
		}},
		{"Retiring the old keys", func(func(float64)) error { return s.retireKeys(ctx, s.Keys.All().Numbered(number), r) }},
		{"Rewrapping the clients", func(func(float64)) error { return errors.Join(s.Clients.Rewrap(ctx), s.Receivers.Rewrap(ctx)) }},
		{"Ending the sessions of withdrawn keys", func(func(float64)) error {
			if !s.Keys.All().Numbered(number).Emergency {
				return nil
			}
			return s.endSessions(ctx, r.Operator, "The keys were withdrawn")
		}},
		{"Rewrapping the vault", func(report func(float64)) error { return s.Vault.Rewrap(ctx, report) }},
		{"Rewrapping the bases", func(func(float64)) error { return s.Journal.RewrapBases(ctx) }},
		{"Rebuilding the search index", func(report func(float64)) error { return s.Readers.ReadModels.Rekey(ctx, report) }},
	} {
		r.Progress(step.name, 0)
		if err := step.run(func(share float64) { r.Progress(step.name, share) }); err != nil {
			return err
		}
		r.Progress(step.name, 1)
	}
	return advance(func(state *keyring.Rotation) { state.Stage = keyring.Complete })
}

func (s KeyRotator) retireKeys(ctx context.Context, newest *keyring.Generation, r KeyRotation) error {
	// These two would otherwise be under the old keys alone, if no replica runs.
	if err := errors.Join(s.Readers.Tree.SignAgain(ctx), s.AuditQueue.Reseal(ctx)); err != nil {
		return err
	}
	switch {
	case !newest.Emergency:
		return s.Keys.Rotate(ctx, r.Wait)
	case newest.Cutoff != nil:
		return nil
	}
	if err := errors.Join(s.Keys.RotateNow(ctx), s.Readers.Events.Confirm(ctx)); err != nil {
		return err
	}
	head, err := s.Readers.Events.Head(ctx)
	if err != nil {
		return err
	}
	return s.Keys.Advance(ctx, newest.Number, func(state *keyring.Rotation) { state.Cutoff = cmp.Or(state.Cutoff, &head) })
}

// endSessions revokes them all, so that the ledger, the gateways and every receiver hear of each.
func (s KeyRotator) endSessions(ctx context.Context, operator id.User, reason string) error {
	accounts := admin.Restoring{Operator: operator, Reason: reason, Journal: s.Journal}
	for after := (id.User{}); ; {
		people, err := s.Vault.People(ctx, after)
		if err != nil || len(people) == 0 {
			return err
		}
		if err := forEach(ctx, people, accounts.Sessions); err != nil {
			return err
		}
		after = people[len(people)-1]
	}
}
