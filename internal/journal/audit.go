package journal

import (
	"context"
	"errors"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// Audit appends to an admin's own stream, or to the service's for an actor without an id.
// It goes on after a damaged last event, so that damage bars nobody from investigating.
func (j *Journal) Audit(ctx context.Context, actor events.Actor, event events.Event) error {
	return j.audit(ctx, events.Envelope{Actor: actor, From: events.Private(OriginOf(ctx))}, event)
}

// audit stamps an envelope that has no time yet.
func (j *Journal) audit(ctx context.Context, envelope events.Envelope, event events.Event) error {
	keys, err := j.auditKeys(ctx, event)
	if err != nil {
		return err
	}
	entry, err := acquire(ctx, j.admins, envelope.Actor.ID, Ordinary)
	if err != nil {
		return err
	}
	defer entry.release()
	if envelope.At.IsZero() {
		envelope.At = j.now()
	}

	var pause backoff
	for {
		if entry.value.tip.Stream == "" {
			if entry.value, err = j.readEnd(ctx, events.AdminStream(envelope.Actor.ID)); err != nil {
				return err
			}
		}
		entry.value, err = j.append(ctx, entry.value, envelope, keys, []events.Event{event}, func() {})
		if !errors.Is(err, eventstore.ErrConflict) {
			return err
		}
		pause.wait(ctx)
	}
}

// auditKeys reads the vault only for a search or a note that concerns one person, since nothing else here is sealed with a user's key.
func (j *Journal) auditKeys(ctx context.Context, event events.Event) (events.Keys, error) {
	var access events.AdminAccessed
	if audited, ok := event.(events.Audited); ok {
		access = audited.Access()
	}
	if access.Sought.Value+access.Comment.Value == "" || access.UserID.IsZero() {
		return events.KeysAbout(id.User{}, nil, j.Vault.ServiceKey()), nil
	}
	key, err := j.Vault.Key(ctx, access.UserID)
	return events.KeysAbout(access.UserID, key, j.Vault.ServiceKey()), err
}

func (j *Journal) readEnd(ctx context.Context, stream string) (streamEnd, error) {
	last, err := j.Store.Last(ctx, stream)
	if errors.Is(err, eventstore.ErrEmpty) {
		return streamEnd{tip: events.Tip{Stream: stream}}, nil
	}
	if err != nil {
		return streamEnd{}, err
	}
	return endAt(last), nil
}
