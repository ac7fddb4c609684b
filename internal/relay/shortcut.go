package relay

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"pin.internal/identity/internal/events"
)

// publishAtOnce spares most of Kafka's letters a row, which would nearly halve the relay's rate. It returns those that need one after all:
// their topic has a queue already, or has not taken them promptly.
func (f *forwarding) publishAtOnce(ctx context.Context, stored []events.Stored) (rest addressed, _ error) {
	stored = slices.DeleteFunc(stored, func(s events.Stored) bool { return !isPublished(s.Event) })
	if len(stored) == 0 || len(f.topics) == 0 {
		return rest, nil
	}
	awaited, err := f.Receivers.awaited(ctx)
	if err == nil {
		err = f.Decoder.Open(ctx, stored)
	}
	if err != nil {
		return rest, err
	}
	type lane struct{ topic, stream string }
	lanes := map[lane][]publication{}
	for _, s := range stored {
		for _, p := range publicationsOf(s) {
			if f.topics[p.topic] != nil {
				lanes[lane{p.topic, s.Stream}] = append(lanes[lane{p.topic, s.Stream}], p)
			}
		}
	}
	var (
		senders   errgroup.Group
		mu        sync.Mutex
		lastStart = time.Now().Add(f.HangsAfter / 4)
	)
	ctx, cancel := context.WithTimeout(ctx, f.HangsAfter)
	defer cancel()
	senders.SetLimit(topicWidth)
	for l, inOrder := range lanes {
		senders.Go(func() error {
			t := f.topics[l.topic]
			isClear := !slices.Contains(awaited, t.name())
			for _, p := range inOrder {
				isClear = isClear && time.Now().Before(lastStart) && f.lease.Check() == nil && t.publish(ctx, f, p, false) == nil
				if !isClear {
					mu.Lock()
					rest.add(t, p.Stored)
					mu.Unlock()
				}
			}
			return nil
		})
	}
	_ = senders.Wait() // what has failed is in rest
	return rest, nil
}
