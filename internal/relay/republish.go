package relay

import (
	"cmp"
	"context"
	"slices"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// Republish queues each user's latest message for the users topic, and returns how many users
// there were. The running relay sends them, so they keep their order with newer ones. report hears what share is done.
func (o Outbox) Republish(ctx context.Context, report func(share float64)) (users int, _ error) {
	start, err := o.Store.Head(ctx)
	if err != nil {
		return 0, err
	}
	caughtUp := start
	for batch, err := range eventstore.Between(ctx, o.Store, eventstore.Position{}, start) {
		if err != nil {
			return users, err
		}
		var latest []publication
		for _, record := range batch.Records {
			if owner, _ := events.StreamOwner(record.Stream); record.Revision > 0 || record.Stream != events.UserStream(owner) {
				continue
			}
			p, err := o.latestOf(ctx, record.Stream)
			if err != nil {
				return users, err
			}
			latest = append(latest, p...)
		}
		if latest, err = o.withoutKeyless(ctx, latest); err != nil {
			return users, err
		}
		var letters addressed
		for _, p := range latest {
			letters.add(&topic{Name: UsersTopic}, p.Stored)
		}
		if err := o.Receivers.add(ctx, letters); err != nil {
			return users, err
		}
		if caughtUp, err = o.queueChangesSince(ctx, caughtUp, latest); err != nil {
			return users, err
		}
		users += len(latest)
		report(float64(batch.End.Commit) / float64(start.Commit))
	}
	return users, nil
}

// latestOf returns the one message that says how a user stands, or none for a number that only ever asked for a code.
func (o Outbox) latestOf(ctx context.Context, stream string) (latest []publication, _ error) {
	for page, err := range eventstore.Pages(o.Store.Read(ctx, stream, 0)) {
		if err != nil {
			return nil, err
		}
		stored, err := o.Decoder.Decode(ctx, page, mayIntroduce)
		if err != nil {
			return nil, err
		}
		for _, s := range stored {
			p, published := translateFor(UsersTopic, s)
			activates := latest != nil && latest[0].status == events.Invited && p.status == events.Active && latest[0].Revision > 0
			if published && (!p.isSecond || latest == nil || activates) { // but an import, at revision 0, has the name
				latest = []publication{p}
			}
		}
	}
	return latest, nil
}

// withoutKeyless drops the upsert of anyone who has no key. Their erasure may be the event that was damaged.
func (o Outbox) withoutKeyless(ctx context.Context, all []publication) ([]publication, error) {
	owners := make([]id.User, len(all))
	for i, p := range all {
		owners[i] = p.Owner
	}
	keys, err := o.Vault.Keys(ctx, owners)
	return slices.DeleteFunc(all, func(p publication) bool { return p.eventType == upsertedType && keys[p.Owner] == nil }), err
}

// queueChangesSince repeats what users who were just queued have changed meanwhile. The relay
// may have sent that already, and the topic would otherwise end on their older message.
func (o Outbox) queueChangesSince(
	ctx context.Context, after eventstore.Position, queued []publication,
) (head eventstore.Position, err error) {
	if head, err = o.Store.Head(ctx); err != nil {
		return head, err
	}
	isNewer := func(s events.Stored) bool {
		p, _ := translate(s)
		return p.topic == UsersTopic &&
			slices.ContainsFunc(queued, func(q publication) bool { return q.Owner == s.Owner && q.Revision < s.Revision })
	}
	_, err = o.queueAgain(ctx, &topic{Name: UsersTopic}, after, head, isNewer, func(float64) {})
	return head, err
}

// queueAgain queues one receiver's letters of the wanted events between two positions, and returns how many there were.
func (o Outbox) queueAgain(
	ctx context.Context, to receiver, after, until eventstore.Position, wanted func(events.Stored) bool, report func(share float64),
) (count int, _ error) {
	for batch, err := range eventstore.Between(ctx, o.Store, after, until) {
		if err != nil {
			return count, err
		}
		stored, err := o.Decoder.Decode(ctx, batch.Records, isPublished)
		var letters addressed
		for _, s := range stored {
			if wanted(s) {
				letters.add(to, s)
			}
		}
		if err := cmp.Or(err, o.Receivers.add(ctx, letters)); err != nil {
			return count, err
		}
		count += len(letters.ids)
		report(float64(batch.End.Commit) / float64(until.Commit))
	}
	return count, nil
}
