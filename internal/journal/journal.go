// Package journal runs decisions against streams: load, decide, append, and
// decide again if another replica got in first.
package journal

import (
	"context"
	"errors"
	"time"

	"github.com/maypok86/otter/v2"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/fault"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/phone"
	"pin.internal/identity/internal/telemetry"
	"pin.internal/identity/internal/user"
)

const (
	// cacheLifetime also bounds how long an erased person's key stays in a replica's memory.
	cacheLifetime = 30 * time.Minute
	cachedAdmins  = 1000
	// adminAttempts is how often an admin's change may lose a race before it answers 409.
	adminAttempts = 16
)

// Config holds what a Journal works with.
type Config struct {
	Store       eventstore.Store
	Chain       events.Chain
	Vault       *vault.Vault
	Metrics     *telemetry.Metrics
	Now         func() time.Time
	CachedUsers int
}

// Journal is the only writer of events.
type Journal struct {
	Config
	users        *otter.Cache[id.User, *cacheEntry[loaded]]
	admins       *otter.Cache[id.User, *cacheEntry[events.Tip]]
	uninvited    *otter.Cache[phone.Number, *user.User]
	snapshotting chan struct{}
}

// New returns a Journal with empty caches.
func New(config Config) *Journal {
	return &Journal{
		Config: config, users: newCache[loaded](config.CachedUsers), admins: newCache[events.Tip](cachedAdmins),
		uninvited:    otter.Must(&otter.Options[phone.Number, *user.User]{MaximumSize: cachedUninvited}),
		snapshotting: make(chan struct{}, snapshotWriters),
	}
}

// Decision is a rule of the aggregate. It may run several times.
type Decision func(u *user.User, now time.Time) ([]events.Event, error)

// Outcome is what came of a decision.
type Outcome struct {
	User   *user.User // with Events applied; shared, so never to be changed
	Events []events.Event
	At     time.Time
}

// Update runs a decision on a user's current state and appends its events. If
// the decision refused, the error is its refusal and the events are appended all the same.
func (j *Journal) Update(ctx context.Context, userID id.User, actor events.Actor, decide Decision) (Outcome, error) {
	ctx, span := telemetry.StartSpan(ctx, "command")
	defer span.End()
	entry, err := acquire(ctx, j.users, userID)
	if err != nil {
		return Outcome{}, err
	}
	defer entry.release()
	defer j.snapshotIfDue(ctx, &entry.value)

	// The expected revision guards a decision made on cached state only if it
	// appends. One that does not is made again on state that was just read.
	mustRead := entry.value.user == nil
	for attempt := 1; ; attempt++ {
		if mustRead {
			if entry.value, err = j.catchUp(ctx, userID, entry.value); err != nil {
				return Outcome{}, err
			}
		}
		current, now := entry.value, j.now()
		decided, refusal := decide(current.user, now)
		if len(decided) == 0 {
			if mustRead {
				return Outcome{User: current.user, At: now}, refusal
			}
			mustRead = true
			continue
		}

		tip, err := j.append(ctx, current.tip, events.Envelope{At: now, Actor: actor}, current.key, decided)
		switch {
		case err == nil:
			entry.value = current.with(decided, now, tip)
			return Outcome{User: entry.value.user, Events: decided, At: now}, refusal
		case !errors.Is(err, eventstore.ErrConflict):
			return Outcome{}, err
		case actor.Kind == events.Admin && attempt >= adminAttempts:
			return Outcome{}, fault.ConcurrencyConflict
		}
		mustRead = true
	}
}

// Read returns a user's state as of the call or later.
func (j *Journal) Read(ctx context.Context, userID id.User) (*user.User, time.Time, error) {
	outcome, err := j.Update(ctx, userID, events.Actor{}, func(*user.User, time.Time) ([]events.Event, error) { return nil, nil })
	return outcome.User, outcome.At, err
}

// now is cut to what Postgres can hold, so read models and replays agree to the digit.
func (j *Journal) now() time.Time { return j.Now().UTC().Truncate(time.Microsecond) }
