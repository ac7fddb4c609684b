package journal

import (
	"context"
	"errors"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// Audit appends to an admin's own stream. It goes on after a damaged last event, so that damage bars nobody from investigating.
func (j *Journal) Audit(ctx context.Context, admin events.Actor, access *events.AdminAccessed) error {
	entry, err := acquire(ctx, j.admins, admin.ID, Ordinary)
	if err != nil {
		return err
	}
	defer entry.release()

	var pause backoff
	for {
		if entry.value.tip.Stream == "" {
			if entry.value, err = j.readEnd(ctx, events.AdminStream(admin.ID)); err != nil {
				return err
			}
		}
		entry.value, err = j.append(ctx, entry.value, events.Envelope{At: j.now(), Actor: admin}, nil, []events.Event{access})
		if !errors.Is(err, eventstore.ErrConflict) {
			return err
		}
		pause.wait(ctx)
	}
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
