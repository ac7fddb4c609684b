package relay

import (
	"context"
	"slices"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// Republish queues each user's latest message for the users topic, and returns how many users
// there were. The running relay sends them, so they keep their order with newer ones. report hears what share is done.
func (r Relay) Republish(ctx context.Context, report func(share float64)) (users int, _ error) {
	start, err := r.Store.Head(ctx)
	if err != nil {
		return 0, err
	}
	caughtUp := start
	for batch, err := range eventstore.Between(ctx, r.Store, eventstore.Position{}, start) {
		if err != nil {
			return users, err
		}
		var latest []publication
		for _, record := range batch.Records {
			if owner, _ := events.StreamOwner(record.Stream); record.Revision > 0 || record.Stream != events.UserStream(owner) {
				continue
			}
			p, err := r.latestOf(ctx, record.Stream)
			if err != nil {
				return users, err
			}
			latest = append(latest, p...)
		}
		if latest, err = r.withoutKeyless(ctx, latest); err != nil {
			return users, err
		}
		if err := r.queueForUsersTopic(ctx, latest); err != nil {
			return users, err
		}
		if caughtUp, err = r.queueChangesSince(ctx, caughtUp, latest); err != nil {
			return users, err
		}
		users += len(latest)
		report(float64(batch.End.Commit) / float64(start.Commit))
	}
	return users, nil
}

func (r Relay) queueForUsersTopic(ctx context.Context, all []publication) error {
	var letters addressed
	for _, p := range all {
		letters.add(&topic{Name: UsersTopic}, p.Stored)
	}
	return r.Receivers.add(ctx, letters)
}

// latestOf returns the one message that says how a user stands, or none for a number that only ever asked for a code.
func (r Relay) latestOf(ctx context.Context, stream string) (latest []publication, _ error) {
	for page, err := range eventstore.Pages(r.Store.Read(ctx, stream, 0)) {
		if err != nil {
			return nil, err
		}
		stored, err := r.Decoder.Decode(ctx, page, mayIntroduce)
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
func (r Relay) withoutKeyless(ctx context.Context, all []publication) ([]publication, error) {
	owners := make([]id.User, len(all))
	for i, p := range all {
		owners[i] = p.Owner
	}
	keys, err := r.Vault.Keys(ctx, owners)
	return slices.DeleteFunc(all, func(p publication) bool { return p.eventType == upsertedType && keys[p.Owner] == nil }), err
}

// queueChangesSince repeats what users who were just queued have changed meanwhile. The relay
// may have sent that already, and the topic would otherwise end on their older message.
func (r Relay) queueChangesSince(
	ctx context.Context, after eventstore.Position, queued []publication,
) (head eventstore.Position, err error) {
	if head, err = r.Store.Head(ctx); err != nil {
		return head, err
	}
	for batch, err := range eventstore.Between(ctx, r.Store, after, head) {
		if err != nil {
			return head, err
		}
		stored, err := r.Decoder.Decode(ctx, batch.Records, isPublished)
		if err != nil {
			return head, err
		}
		var changes []publication
		for _, s := range stored {
			p, _ := translate(s)
			if p.topic == UsersTopic && slices.ContainsFunc(queued,
				func(q publication) bool { return q.Owner == s.Owner && q.Revision < s.Revision }) {
				changes = append(changes, p)
			}
		}
		if err := r.queueForUsersTopic(ctx, changes); err != nil {
			return head, err
		}
	}
	return head, nil
}
