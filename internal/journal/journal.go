// Package journal runs decisions against streams: load, decide, append, and
// decide again if another replica got in first.
package journal

import (
	"context"
	"sync/atomic"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/damage"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/keyring"
	"pin.internal/identity/internal/keys/vault"
	"pin.internal/identity/internal/platform/cache"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
)

const (
	cachedAdmins = 1000
	// adminAttempts is how often an admin's change may lose a race before it answers 409.
	adminAttempts = 16
)

// Config holds what a Journal works with.
type Config struct {
	DB *database.DB
	// Store is the whole log, and Live the part that is not archived.
	Store, Live eventstore.Store
	Keys        *keyring.Keyring
	Vault       *vault.Vault
	Damage      *damage.Register
	Metrics     *telemetry.Metrics
	Now         func() time.Time
	CachedUsers int
	// Channels are those on which owners are told of what happens to their accounts.
	Channels user.Channels
}

// Journal is the only writer of events.
type Journal struct {
	Config
	chain events.Chain
	// Each of these runs one query at a time, so a lock ties up no more than that.
	loads      database.Gatherer[id.User, savedRow]
	wholeLoads database.Gatherer[id.User, wholeRow]
	saves      database.Gatherer[loaded, struct{}]
	looks      database.Gatherer[eventstore.Place, bool]

	users     streamCache[loaded]
	admins    streamCache[streamEnd]
	uninvited cache.Cache[phone.Number, *user.User]
	claims    claims
	// moments orders arrivals and reads, so that all the commands in a queue can share one read.
	moments atomic.Uint64
}

// New returns a Journal with empty caches.
func New(config Config) *Journal {
	j := &Journal{
		chain:     events.Chain{Keys: config.Keys},
		Config:    config,
		users:     cache.New[id.User, *cacheEntry[loaded]](config.CachedUsers, cacheLifetime),
		admins:    cache.New[id.User, *cacheEntry[streamEnd]](cachedAdmins, cacheLifetime),
		uninvited: cache.New[phone.Number, *user.User](cachedUninvited, cache.Forever),
		claims:    claims{config.DB.Share(1)},
	}
	j.loads.Query, j.saves.Query, j.saves.Pause = j.readSaved, j.writeSnapshots, savePause
	j.wholeLoads.Query, j.looks.Query = j.readWhole, j.areTaken
	j.showZeroCounts()
	return j
}

// Request says whose stream a command is for, who asks, and how urgently.
type Request struct {
	User  id.User
	Actor events.Actor
	// Session is the one whose token the actor showed, if any.
	Session id.Session
	// Unproved says that the token may be a copy which lacks its key.
	Unproved bool
	Priority Priority
	// Meanwhile, if set, is work for the time that a commit takes. It gets the outcome that stands only if Update then succeeds.
	Meanwhile func(Outcome)
}

// Decision is a rule of the aggregate. It may run several times.
type Decision func(u *user.User, now time.Time) ([]events.Event, error)

// Outcome is what came of a decision.
type Outcome struct {
	User   *user.User     // with Events applied; shared, so never to be changed
	Events []events.Event // the decision's, without their aftermath
	At     time.Time
	// next is where the stream's next event will be.
	next eventstore.Place
}

// Update runs a decision on a user's current state and appends its events. If
// the decision refused, the error is its refusal and the events are appended all the same.
func (j *Journal) Update(ctx context.Context, r Request, decide Decision) (Outcome, error) {
	outcome, err := j.run(ctx, r, decide)
	if err == nil && len(outcome.Events) == 0 {
		// "Already done" may rest on an append that was never acknowledged.
		err = j.Store.Confirm(ctx)
	}
	return outcome, err
}

// Read returns a user's state as of the call or later. With ErrDamaged it returns what is known.
func (j *Journal) Read(ctx context.Context, r Request) (*user.User, time.Time, error) {
	outcome, err := j.run(ctx, r, decideNothing)
	return outcome.User, outcome.At, err
}

func decideNothing(*user.User, time.Time) ([]events.Event, error) { return nil, nil }

// now is cut to what Postgres can hold, so read models and replays agree to the digit.
func (j *Journal) now() time.Time { return j.Now().UTC().Truncate(time.Microsecond) }
