package esdb

import (
	"context"
	"iter"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pin.internal/identity/internal/eventstore"
)

// Subscribe implements eventstore.Store. It drops the server's own events here,
// not with a filter there: a filtered subscription reports what it has skipped
// only now and then, so it could rest short of the head.
func (s *Store) Subscribe(ctx context.Context, after eventstore.Position) iter.Seq2[eventstore.Batch, error] {
	return func(yield func(eventstore.Batch, error) bool) {
		receiving, stop := context.WithCancel(s.clients.lifetime)
		defer stop()
		f := &feed{records: make(chan eventstore.Record, eventstore.PageSize)}
		go func() {
			defer close(f.records)
			f.err = f.receive(receiving, s.clients, after)
		}()
		for end := after; ; {
			batch, err := s.nextBatch(ctx, f, end)
			if !yield(batch, err) || err != nil {
				return
			}
			end = batch.End
		}
	}
}

// nextBatch waits for an event. An idle log and a dead subscription are equally
// quiet, so whenever nothing comes for a while it asks for the head.
func (s *Store) nextBatch(ctx context.Context, f *feed, end eventstore.Position) (eventstore.Batch, error) {
	for behind := false; ; {
		if err := s.clients.interrupted(ctx); err != nil {
			return eventstore.Batch{}, err
		}
		select {
		case first, open := <-f.records:
			if !open {
				return eventstore.Batch{}, eventstore.Unavailable(f.err)
			}
			return f.gather(first), nil
		case <-time.After(s.quietPeriod):
			if behind {
				return eventstore.Batch{}, eventstore.Unavailable(errStalled)
			}
			head, err := s.Head(ctx)
			if err != nil {
				return eventstore.Batch{}, err
			}
			behind = end.Before(head)
		case <-ctx.Done():
		case <-s.clients.lifetime.Done():
		}
	}
}

// feed buffers the log, system events included, while the subscriber works.
type feed struct {
	records chan eventstore.Record
	err     error // set before records is closed
}

func (f *feed) receive(ctx context.Context, clients *pool, after eventstore.Position) error {
	c, err := clients.take()
	if err != nil {
		return err
	}
	defer c.Close()
	if after, err = f.stepOntoAnEvent(ctx, c, after); err != nil {
		return err
	}
	for {
		end, err := f.receiveUntilDropped(ctx, c, after)
		// The server aborts a subscriber that falls behind in a burst. That is no outage.
		if status.Code(err) != codes.Aborted || end == after {
			return err
		}
		after = end
	}
}

// stepOntoAnEvent moves off a position whose system event was scavenged. Server 23.10 would skip the next event in its place.
func (f *feed) stepOntoAnEvent(ctx context.Context, c *client.Client, after eventstore.Position) (eventstore.Position, error) {
	if after == (eventstore.Position{}) {
		return after, nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	page, err := onLeader(ctx, c, func(ctx context.Context, c *client.Client) ([]eventstore.Record, error) {
		return collect(c.ReadAll(ctx, client.ReadAllOptions{From: allPosition(after)}, 1))
	})
	if err != nil || len(page) == 0 || !after.Before(page[0].Position) {
		return after, err
	}
	f.records <- page[0] // it is still empty
	return page[0].Position, nil
}

func (f *feed) receiveUntilDropped(ctx context.Context, c *client.Client, after eventstore.Position) (end eventstore.Position, _ error) {
	options := client.SubscribeToAllOptions{From: allPosition(after)}
	subscription, err := onLeader(ctx, c, func(ctx context.Context, c *client.Client) (*client.Subscription, error) {
		return c.SubscribeToAll(ctx, options)
	})
	if err != nil {
		return after, err
	}
	defer subscription.Close()
	for end = after; ; {
		switch message := subscription.Recv(); {
		case message.SubscriptionDropped != nil:
			return end, message.SubscriptionDropped.Error
		case message.EventAppeared != nil:
			record := toRecord(message.EventAppeared)
			select {
			case f.records <- record:
				end = record.Position
			case <-ctx.Done():
				return end, ctx.Err()
			}
		}
	}
}

// gather makes a batch of first and what has already arrived behind it.
func (f *feed) gather(first eventstore.Record) (batch eventstore.Batch) {
	extend(&batch, first)
	for range min(len(f.records), eventstore.PageSize-1) {
		extend(&batch, <-f.records)
	}
	return batch
}
