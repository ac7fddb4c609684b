package main

import (
	"context"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/maintenance"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/user"
)

// residue measures what archiving leaves in Postgres for good: of a user, and of each further sign-in.
func residue(ctx context.Context) error {
	const signInsEach = 5
	r, err := setUp(ctx, "", 3*horizonLength)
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
	say("left by archiving", "%d bytes a user, and %d a sign-in", seeded/int64(*users), (signedIn-seeded)/int64(signIns))
	return err
}

// signInAgain writes what a PIN does on a known device: the new session takes the place of the earlier one.
func (r *rig) signInAgain(ctx context.Context, j *journal.Journal, i int) error {
	request := journal.Request{User: r.accounts[i].id, Actor: events.Actor{Kind: events.Anonymous}}
	_, err := j.Update(ctx, request, func(u *user.User, now time.Time) (outcome []events.Event, _ error) {
		for _, earlier := range u.ActiveSessions(now) {
			outcome = append(outcome, &events.SessionRevoked{SessionID: earlier.ID, UserID: request.User, Reason: events.SessionLimit})
		}
		return append(outcome, &events.UserSignedIn{
			SessionID: id.SessionOf(id.NewFamily(), 0), Method: events.PinCode, ExpiresAt: now.Add(horizonLength), Platform: events.IOS,
			Device: events.Private(placeOf(i)),
		}), nil
	})
	return err
}

func (r *rig) bytesLeftByArchiving(ctx context.Context) (int64, error) {
	if err := r.awaitReaders(ctx); err != nil {
		return 0, err
	}
	r.ago.Add(-int64(horizonLength))
	if _, err := r.stores.Archiver().Run(ctx, maintenance.Archiving{OlderThan: maintenance.MinArchiveAge}); err != nil {
		return 0, err
	}
	_, err := r.stores.DB.Exec(ctx, `vacuum full`)
	return r.storedBytes(ctx), err
}
