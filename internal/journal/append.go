package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/telemetry"
)

const repeatPause = 100 * time.Millisecond

// append writes events after tip.
func (j *Journal) append(
	ctx context.Context, tip events.Tip, envelope events.Envelope, key *seal.Box, decided []events.Event,
) (events.Tip, error) {
	ctx, span := telemetry.StartSpan(ctx, "append")
	defer span.End()
	envelope.Traceparent = telemetry.Traceparent(ctx)
	records, tip, err := j.Chain.Extend(tip, envelope, key, decided)
	if err != nil {
		return events.Tip{}, err
	}
	if err := j.appendUntilKnown(ctx, records); err != nil {
		if errors.Is(err, eventstore.ErrConflict) {
			j.Metrics.AppendConflicts.Inc()
		}
		return events.Tip{}, fmt.Errorf("append to %s: %w", tip.Stream, err)
	}
	j.Metrics.Appended(decided)
	return tip, nil
}

// appendUntilKnown repeats the same records while their outcome is unknown.
// Deciding again could do twice what has already landed.
func (j *Journal) appendUntilKnown(ctx context.Context, records []eventstore.Record) error {
	for {
		err := j.Store.Append(ctx, records)
		if !errors.Is(err, eventstore.ErrUnavailable) {
			return err
		}
		select {
		case <-time.After(repeatPause):
		case <-ctx.Done():
			return err
		}
	}
}
