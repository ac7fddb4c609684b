package postgres

import (
	"context"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/database"
	"pin.internal/identity/internal/platform/id"
)

const maxGroup = 256

// groupWriter commits appends in groups: those that arrive while one call is
// in flight go together in the next, and share its lock and its flush to disk.
type groupWriter struct {
	db *database.DB

	mu       sync.Mutex
	waiting  []pendingAppend
	flushing bool
	written  chan struct{} // closed after the next call
}

// nextWrite lets this replica's idle subscribers skip the rest of their pause.
func (w *groupWriter) nextWrite() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.written == nil {
		w.written = make(chan struct{})
	}
	return w.written
}

func (w *groupWriter) wakeSubscribers() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.written != nil {
		close(w.written)
		w.written = nil
	}
}

type pendingAppend struct {
	records   []eventstore.Record
	packed    [][]byte
	abandoned func() error
	verdict   chan error
}

// stream is empty for a confirmation, which has no records.
func (p pendingAppend) stream() string {
	if len(p.records) == 0 {
		return ""
	}
	return p.records[0].Stream
}

func (w *groupWriter) submit(ctx context.Context, records []eventstore.Record) <-chan error {
	pending := pendingAppend{records: records, abandoned: ctx.Err, verdict: make(chan error, 1)}
	for _, record := range records {
		pending.packed = append(pending.packed, pack(record))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting = append(w.waiting, pending)
	if !w.flushing {
		w.flushing = true
		go w.flush()
	}
	return pending.verdict
}

func (w *groupWriter) flush() {
	for group := w.nextGroup(); len(group) > 0; group = w.nextGroup() {
		conflicts, err := w.write(group)
		w.wakeSubscribers()
		for _, pending := range group {
			switch {
			case err != nil:
				pending.verdict <- eventstore.Unavailable(err)
			case slices.Contains(conflicts, pending.stream()):
				pending.verdict <- eventstore.ErrConflict
			default:
				pending.verdict <- nil
			}
		}
	}
}

// nextGroup takes at most one append per stream, which lets the database judge
// a whole group in one statement. A second one waits for the next group.
func (w *groupWriter) nextGroup() []pendingAppend {
	w.mu.Lock()
	defer w.mu.Unlock()
	var group, later []pendingAppend
	taken := make(map[string]bool, len(w.waiting))
	for _, pending := range w.waiting {
		switch {
		case pending.abandoned() != nil:
		case taken[pending.stream()] || len(group) == maxGroup:
			later = append(later, pending)
		default:
			taken[pending.stream()] = len(pending.records) > 0
			group = append(group, pending)
		}
	}
	w.waiting, w.flushing = later, len(group) > 0
	return group
}

func (w *groupWriter) write(group []pendingAppend) (conflicts []string, err error) {
	var (
		opens                           []bool
		streams, types                  []string
		revisions                       []uint64
		ids                             []id.Event
		metadata, data, packed, follows [][]byte
	)
	for _, pending := range group {
		for i, r := range pending.records {
			opens, streams, revisions = append(opens, i == 0), append(streams, r.Stream), append(revisions, r.Revision)
			ids, types = append(ids, r.ID), append(types, r.Type)
			if packed = append(packed, pending.packed[i]); pending.packed[i] != nil {
				r.Metadata, r.Data = nil, nil
			}
			metadata, data, follows = append(metadata, r.Metadata), append(data, r.Data), append(follows, r.Follows)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	rows := w.db.Query(ctx, `select append_events($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		opens, streams, revisions, ids, types, metadata, data, packed, follows)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
