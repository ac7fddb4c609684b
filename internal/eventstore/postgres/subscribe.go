package postgres

import (
	"context"
	"errors"
	"iter"
	"time"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// Subscribers poll: NOTIFY would serialise commits a second time, and LISTEN
// does not survive a connection pooler. The pause also fills their batches.
const (
	busyPause = 10 * time.Millisecond
	idlePause = 25 * time.Millisecond
	// Under heavy load, which so many events in one poll show, the longer pause leaves the cores to the requests.
	heavyLoad = 16
)

var errWentBack = errors.New("the last event that was read is no longer in the log")

// Subscribe implements eventstore.Store. Each poll reads its last event again, because
// after a failover the pool may have moved to a server with another history, without any error.
func (s *Store) Subscribe(ctx context.Context, after eventstore.Position) iter.Seq2[eventstore.Batch, error] {
	return func(yield func(eventstore.Batch, error) bool) {
		var last id.Event
		for end := after; ; {
			pause, written := idlePause, s.writer.nextWrite()
			page, err := s.pageFrom(ctx, end.Commit)
			full := len(page) == eventstore.PageSize
			var found id.Event
			if len(page) > 0 && page[0].Position == end {
				found, page = page[0].ID, page[1:]
			}
			if err == nil && !last.IsZero() && found != last {
				err = eventstore.Unavailable(errWentBack)
			}
			if err != nil {
				yield(eventstore.Batch{}, err)
				return
			}
			if last = found; len(page) > 0 {
				newest := page[len(page)-1]
				end, last, pause, written = newest.Position, newest.ID, busyPause, nil
				if len(page) >= heavyLoad {
					pause = idlePause
				}
				if !yield(eventstore.Batch{Records: page, End: end}, nil) {
					return
				}
			}
			if !full {
				select {
				case <-time.After(pause):
				case <-written:
				case <-ctx.Done():
				}
			}
		}
	}
}
