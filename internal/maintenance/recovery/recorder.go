package recovery

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/events/subscription"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/wait"
)

const (
	recordEvery = 100 * time.Millisecond
	lookEvery   = time.Second
	// idleEvery is how often the record says that nothing has changed.
	idleEvery = time.Minute
	// lastCall is how long a replica that stops goes on to record its last changes.
	lastCall = time.Second

	changesPerMessage = 1000
)

type recorder struct {
	Record
	topic            topic
	lease            *subscription.Lease
	state            State
	lookedAt, sentAt time.Time
}

// Keep adds the log's changes to the record for as long as this replica holds the lease.
func (r Record) Keep(ctx context.Context, lease *subscription.Lease) error {
	if r.Kafka.IsOff() {
		return r.passOver(ctx, lease)
	}
	t, err := openTopic(ctx, r.Kafka)
	if err != nil {
		return err
	}
	defer t.close()
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastCall, stop) })()
	for rec := (recorder{Record: r, topic: t, lease: lease}); ; {
		stopping := ctx.Err()
		if err := cmp.Or(rec.catchUp(working), stopping); err != nil {
			return err
		}
		wait.For(ctx, recordEvery)
	}
}

// passOver keeps the bookmark at the log's head, so that the record begins there once there is a Kafka.
func (r Record) passOver(ctx context.Context, lease *subscription.Lease) error {
	_, err := r.DB.Exec(ctx, `update recovery set checked_until = null, checked_mark = null`) // an earlier record does not cover this time
	for err == nil {
		var head eventstore.Position
		if head, err = r.Store.Head(ctx); err == nil && lease.At().Before(head) {
			err = lease.Advance(ctx, head)
		}
		if !wait.For(ctx, lookEvery) {
			return ctx.Err()
		}
	}
	return err
}

func (r *recorder) catchUp(ctx context.Context) error {
	now := r.Now().UTC()
	head, err := r.Store.Head(ctx)
	if err == nil && time.Since(r.lookedAt) > lookEvery {
		err = r.lookAgain(ctx)
	}
	if err != nil || r.state.Behind {
		return err
	}
	var changes []change
	at := r.lease.At()
	for batch, err := range eventstore.Between(ctx, r.Store, at, head) {
		if err != nil {
			return err
		}
		stored, err := r.Decoder.Decode(ctx, batch.Records, mayMatter)
		stored = slices.DeleteFunc(stored, func(s events.Stored) bool { return changesIn(s) == nil })
		if err := cmp.Or(err, r.Decoder.Open(ctx, slices.DeleteFunc(slices.Clone(stored), isImpersonal))); err != nil {
			return err
		}
		for _, s := range stored {
			changes = append(changes, changesIn(s)...)
		}
		if at = batch.End; len(changes) >= changesPerMessage {
			now = time.Time{} // there may be more
			break
		}
	}
	if changes != nil || time.Since(r.sentAt) > idleEvery {
		if err := r.send(ctx, message{Through: now, Changes: changes}, at); err != nil {
			return err
		}
	}
	if at == r.lease.At() {
		return nil
	}
	return r.lease.Advance(ctx, at)
}

// isImpersonal spares the vault a look-up for the events whose personal fields the record does not hold.
func isImpersonal(s events.Stored) bool {
	return !slices.Contains([]kind{registered, imported, moved, denyListChanged}, changesIn(s)[0].Kind)
}

func (r *recorder) send(ctx context.Context, m message, until eventstore.Position) error {
	if r.LogIsApart { // first, or a database that has lost rows would hide it
		if err := r.lookAgain(ctx); err != nil || r.state.Behind {
			return cmp.Or(err, subscription.ErrLeaseLost)
		}
		if _, err := r.DB.Exec(ctx, `update recovery set sent_until = greatest(sent_until, $1)`, until); err != nil {
			return err
		}
	}
	m.Epoch, m.KnowsApps, r.sentAt = r.state.epoch, true, time.Now()
	plain, err := json.Marshal(m)
	if err := cmp.Or(err, r.lease.Check()); err != nil {
		return err
	}
	if err := r.topic.send(ctx, r.Keys.Recovery().Seal(plain, r.label())); err != nil {
		return err
	}
	return r.lookAgain(ctx)
}

func (r *recorder) lookAgain(ctx context.Context) (err error) {
	r.lookedAt = time.Now()
	r.state, err = r.look(ctx, r.topic)
	return err
}
