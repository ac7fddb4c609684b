package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/telemetry"
)

const repeatPause = 100 * time.Millisecond

// streamEnd is what an append expects to find at the end of its stream.
type streamEnd struct {
	tip events.Tip
	// digest is that of the last record, and nil for an empty stream.
	digest []byte
}

func endAt(last eventstore.Record) streamEnd { return streamEnd{events.TipAt(last), last.Digest()} }

// append writes events at the end of a stream.
func (j *Journal) append(
	ctx context.Context, end streamEnd, envelope events.Envelope, keys events.Keys, decided []events.Event,
) (streamEnd, error) {
	ctx, span := telemetry.StartSpan(ctx, "append")
	defer span.End()
	envelope.Traceparent = telemetry.Traceparent(ctx)
	records, tip, err := j.chain.Extend(end.tip, envelope, keys, decided)
	if err != nil {
		return streamEnd{}, err
	}
	records[0].Follows = end.digest
	if err := j.appendUntilKnown(ctx, records); err != nil {
		if errors.Is(err, eventstore.ErrConflict) {
			j.Metrics.AppendConflicts.Inc()
		}
		return streamEnd{}, fmt.Errorf("append to %s: %w", tip.Stream, err)
	}
	j.Metrics.Appended(decided)
	return streamEnd{tip, records[len(records)-1].Digest()}, nil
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

// backoff paces retries after a conflict whose winner cannot be read yet, which EventStoreDB allows.
type backoff time.Duration

func (b *backoff) wait(ctx context.Context) {
	*b = min(max(2**b, backoff(2*time.Millisecond)), backoff(repeatPause))
	select {
	case <-time.After(time.Duration(*b)):
	case <-ctx.Done():
	}
}
