package journal

import (
	"context"
	"errors"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
)

// Audit appends to an admin's own stream.
func (j *Journal) Audit(ctx context.Context, admin events.Actor, access *events.AdminAccessed) error {
	entry, err := acquire(ctx, j.admins, admin.ID)
	if err != nil {
		return err
	}
	defer entry.release()
	for {
		if entry.value.Stream == "" {
			if entry.value, err = j.readTip(ctx, events.AdminStream(admin.ID)); err != nil {
				return err
			}
		}
		entry.value, err = j.append(ctx, entry.value, events.Envelope{At: j.now(), Actor: admin}, nil, []events.Event{access})
		if !errors.Is(err, eventstore.ErrConflict) {
			return err
		}
	}
}

func (j *Journal) readTip(ctx context.Context, stream string) (events.Tip, error) {
	last, err := j.Store.Last(ctx, stream)
	if errors.Is(err, eventstore.ErrEmpty) {
		return events.Tip{Stream: stream}, nil
	}
	if err != nil {
		return events.Tip{}, err
	}
	return events.TipAt(last)
}
