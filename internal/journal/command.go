package journal

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/fault"
	"pin.internal/identity/internal/platform/telemetry"
	"pin.internal/identity/internal/user"
)

// command is one Request while it has its user's cache entry to itself.
type command struct {
	*Journal
	Request
	entry   *cacheEntry[loaded]
	arrived uint64
}

func (j *Journal) run(ctx context.Context, r Request, decide Decision) (Outcome, error) {
	ctx, span := telemetry.StartSpan(ctx, "command")
	defer span.End()
	c := command{Journal: j, Request: r, arrived: j.moments.Add(1)}
	var err error
	if c.entry, err = acquire(ctx, j.users, r.User, r.Priority); err != nil {
		return Outcome{}, err
	}
	defer c.entry.release()
	if c.entry.value.tip.Length > 0 { // an empty stream may have been given its key since
		defer j.snapshotIfDue(&c.entry.value, snapshotEvery)
	} else {
		defer j.snapshotIfDue(&c.entry.value, coldSnapshotEvery)
		if err := c.read(ctx); err != nil {
			return Outcome{}, err
		}
	}

	var pause backoff
	for lostRaces := 0; ; {
		outcome, err := c.try(ctx, decide)
		if !errors.Is(err, eventstore.ErrConflict) {
			return outcome, err
		}
		if r.Priority != Ordinary && lostRaces == 0 && pause == 0 {
			defer j.claims.claim(ctx, r.User)()
		}
		expected := c.entry.value.tip
		if err := c.read(ctx); err != nil {
			return Outcome{}, err
		}
		if bytes.Equal(expected.Hash, c.entry.value.tip.Hash) {
			pause.wait(ctx)
		} else if lostRaces++; r.Actor.Kind == events.Admin && lostRaces == adminAttempts {
			return Outcome{}, fault.ConcurrencyConflict
		}
	}
}

// try decides on the cached state, and appends. The append fails if that state was stale.
// A decision without events has no such check, so it stands only on state that was read since the command arrived.
func (c command) try(ctx context.Context, decide Decision) (Outcome, error) {
	current, now := c.entry.value, c.now()
	decided, refusal := decide(current.user, now)
	damaged := current.damageError()
	if damaged != nil && c.Priority == Ordinary && (len(decided) > 0 || refusal == nil) {
		decided, refusal = nil, damaged
	}
	all := decided
	if damaged == nil || len(decided) > 0 {
		occasion := user.Occasion{
			Actor: c.Actor, Session: c.Session, From: OriginOf(ctx), Language: languageOf(ctx), App: appOf(ctx),
			Unproved: c.Unproved || errors.Is(refusal, fault.RefreshInvalid),
		}
		all = append(slices.Clip(decided), current.user.Aftermath(decided, occasion, c.Channels, now)...)
	}
	if len(all) == 0 {
		if c.entry.readAt > c.arrived {
			return Outcome{User: current.user, At: now, next: current.next()}, refusal
		}
		if err := c.read(ctx); err != nil {
			return Outcome{}, err
		}
		return c.try(ctx, decide)
	}

	if c.entry.appends.isBusy() && c.Priority == Ordinary {
		c.claims.await(ctx, c.User)
	}
	from := events.Private(current.user.Recognise(OriginOf(ctx), c.Session))
	envelope := events.Envelope{At: now, Actor: c.Actor, From: from, BySession: c.Session}
	var next loaded
	end, err := c.append(ctx, current.streamEnd, envelope, events.KeysAbout(c.User, current.key, c.Vault.ServiceKey()), all, func() {
		if next = current.with(all, now); c.Meanwhile != nil && refusal == nil {
			c.Meanwhile(Outcome{User: next.user, Events: decided, At: now})
		}
	})
	c.entry.appends.count()
	if err != nil {
		return Outcome{}, err
	}
	next.streamEnd = end
	c.entry.value = next
	return Outcome{User: next.user, Events: decided, At: now, next: end.next()}, refusal
}

func (c command) read(ctx context.Context) (err error) {
	began := c.moments.Add(1)
	if c.entry.value, err = c.catchUp(ctx, c.User, c.entry.value); err == nil {
		c.entry.readAt = began
	}
	return err
}
