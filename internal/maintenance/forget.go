package maintenance

import (
	"context"
	"errors"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/journal"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/platform/wait"
	"pin.internal/identity/internal/projections"
	"pin.internal/identity/internal/user"
)

// Forgetter erases the numbers that asked for a code and never signed in.
type Forgetter struct {
	Journal    *journal.Journal
	ReadModels *projections.ReadModels
	Metrics    *telemetry.Metrics
	Now        func() time.Time
}

// Forget erases the numbers that asked for a code a while ago and never signed in. It
// follows the log that far behind, one page a call, and returns the position to go on from.
func (s Forgetter) Forget(ctx context.Context, after eventstore.Position, age time.Duration) (eventstore.Position, error) {
	batch, err := s.Journal.Store.ReadAll(ctx, after)
	if err != nil {
		return after, err
	}
	now := s.Now()
	asked, end := askedForCodes(batch, after, now.Add(-age), now)
	unused, err := s.ReadModels.NeverSignedIn(ctx, asked)
	if err != nil {
		return after, err
	}
	for _, userID := range unused {
		request := journal.Request{User: userID, Actor: events.Actor{Kind: events.Machine}}
		outcome, err := s.Journal.Update(ctx, request, func(u *user.User, now time.Time) ([]events.Event, error) {
			return u.ForgetIfUnused(now.Add(-age)), nil
		})
		if err != nil && !errors.Is(err, journal.ErrDamaged) {
			return after, err
		}
		s.Metrics.NumbersForgotten.Add(float64(len(outcome.Events)))
	}
	return end, nil
}

// askedForCodes stops at the first request that is too recent. It needs no authentic record, as the rule judges each account.
func askedForCodes(batch eventstore.Batch, at eventstore.Position, until, now time.Time) (users []id.User, end eventstore.Position) {
	for _, record := range batch.Records {
		if owner, ours := events.StreamOwner(record.Stream); ours && record.Type == events.Name(&events.CodeRequested{}) {
			// A forged time in the far future must not stop this for good.
			if envelope, _ := events.EnvelopeOf(record); envelope.At.After(until) && envelope.At.Before(now.Add(time.Hour)) {
				return users, at
			}
			users = append(users, owner)
		}
		at = record.Position
	}
	return users, batch.End
}

const forgetEvery = time.Minute

// Run forgets each number as it reaches the age, until it fails or ctx ends.
func (s Forgetter) Run(ctx context.Context, lease *subscription.Lease, age time.Duration) error {
	for {
		next, err := s.Forget(ctx, lease.At(), age)
		if err == nil && next != lease.At() {
			err = lease.Advance(ctx, next)
		} else if err == nil && !wait.For(ctx, forgetEvery) {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
}
