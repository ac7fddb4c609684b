package main

import (
	"context"
	"time"

	"pin.internal/identity/internal/archive"
	"pin.internal/identity/internal/commands"
	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// residue measures what archiving leaves in Postgres for good: of a user, of each further sign-in, and of a move.
func residue(ctx context.Context) error {
	const signInsEach = 5
	r, err := setUp(ctx, 4*horizonLength)
	defer r.tearDown()
	if err != nil {
		return err
	}
	seeded, err := r.bytesLeftByArchiving(ctx)
	if err != nil {
		return err
	}
	j, signIns := r.newJournal(), *users*signInsEach
	if _, err := each(ctx, signIns, func(i int) error { return r.signInAgain(ctx, j, i%*users) }); err != nil {
		return err
	}
	signedIn, err := r.bytesLeftByArchiving(ctx)
	if err != nil {
		return err
	}
	const moves = 2 * archive.FileSize // so that as many leaves go as come
	r.moving = 100
	if _, err := drive(ctx, 250, moves, false, func(i int) error { return r.refreshIn(ctx, j, i%*users) }); err != nil {
		return err
	}
	moved, err := r.bytesLeftByArchiving(ctx)
	say("left by archiving", "%d bytes a user, %d a sign-in, and %d a refresh from a new address",
		seeded/int64(*users), (signedIn-seeded)/int64(signIns), (moved-signedIn)/moves)
	return err
}

// signInAgain writes what a PIN does on a known device: the new session takes the place of the earlier one.
func (r *rig) signInAgain(ctx context.Context, j *journal.Journal, i int) error {
	request := commands.Anonymously(r.accounts[i].id)
	_, err := j.Update(ctx, request, func(u *user.User, now time.Time) (outcome []events.Event, _ error) {
		for _, earlier := range u.ActiveSessions(now) {
			outcome = append(outcome, &events.SessionRevoked{SessionID: earlier.ID, UserID: request.User, Reason: events.SessionLimit})
		}
		return append(outcome, &events.UserSignedIn{
			SessionID: id.SessionOf(id.NewFamily(), 0), Method: events.PinCode, ExpiresAt: now.Add(2 * horizonLength), Platform: events.IOS,
			Device: events.Private(r.accounts[i].from),
		}), nil
	})
	return err
}

func (r *rig) bytesLeftByArchiving(ctx context.Context) (int64, error) {
	if err := r.awaitReaders(ctx); err != nil {
		return 0, err
	}
	r.ago.Add(-int64(horizonLength))
	if _, err := r.stores.NewArchiver().Run(ctx, maintenance.Archiving{OlderThan: maintenance.MinArchiveAge}); err != nil {
		return 0, err
	}
	_, err := r.stores.DB.Exec(ctx, `vacuum full`)
	return r.storedBytes(ctx), err
}
