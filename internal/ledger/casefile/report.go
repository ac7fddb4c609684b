package casefile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/typed"
)

// MaxFlaws is how many a report lists.
const MaxFlaws = 20

// Report is the result of a verification.
type Report struct {
	Intact  bool `json:"intact"`
	Events  int  `json:"events"`
	Streams int  `json:"streams"`
	// Flaws holds the first few: one for each broken stream, in log order, and then one for each bad row.
	Flaws      []Flaw    `json:"findings"` // the released format calls them that
	Checkpoint *Coverage `json:"checkpoint,omitempty"`
	// Unproved names what the verdict does not vouch for, though nothing was found wrong with it.
	Unproved []string `json:"unproved,omitempty"`
}

// Verdict is the report in one line, which is true on its own.
func (r Report) Verdict() string {
	if !r.Intact {
		return "NOT intact."
	}
	verdict := fmt.Sprintf("Intact: %s in %s.", typed.Counted(r.Events, "event"), typed.Counted(r.Streams, "stream"))
	if r.Unproved != nil {
		verdict += " Not proved: " + strings.Join(r.Unproved, "; ") + "."
	}
	return verdict
}

// LeaveOpen names something that the verdict does not vouch for.
func (r *Report) LeaveOpen(what string) {
	if !slices.Contains(r.Unproved, what) {
		r.Unproved = append(r.Unproved, what)
	}
}

// NoteReach names what lies outside a checkpoint: later events, and earlier times. first is the time of the first event.
func (r *Report) NoteReach(c checkpoint.Checkpoint, first, now time.Time, oneUser bool) {
	if c.Note == "" {
		r.LeaveOpen("anything beyond the service's own word, as there is no checkpoint")
		return
	}
	if n := r.Checkpoint.Uncovered; n > 0 {
		r.LeaveOpen(typed.Counted(n, "later event") + ", which no checkpoint covers yet")
	}
	if !c.Undated && c.IsStale(now) {
		r.LeaveOpen("what happened after " + c.CompleteAt.Format(time.RFC3339) + ", when the tree stopped")
	}
	if begun := c.BegunAt(); !first.IsZero() && first.Add(time.Minute).Before(begun) {
		r.LeaveOpen("that nothing was changed before " + begun.Format(time.RFC3339) + ", when this tree was begun")
	}
	if oneUser {
		r.LeaveOpen("that these are all of the user's events in the tree, which only the whole log shows")
	}
}

// Coverage says which checkpoint a verification compared the events with.
type Coverage struct {
	// Origin is empty if there was none.
	Origin string `json:"origin"`
	Size   int64  `json:"size"`
	// Uncovered counts the events that it does not reach yet.
	Uncovered int `json:"uncovered"`
	// Note is the checkpoint itself.
	Note string `json:"note,omitempty"`
}

// Flaw names a bad event.
type Flaw struct {
	Stream   string   `json:"stream"`
	Revision *uint64  `json:"revision,omitempty"`
	EventID  id.Event `json:"eventId,omitzero"`
	Problem  string   `json:"problem"`

	// Position orders the flaws.
	Position eventstore.Position `json:"-"`
}

// Add puts a flaw in log order.
func (r *Report) Add(f Flaw) {
	later := slices.IndexFunc(r.Flaws, func(known Flaw) bool { return f.Position.Before(known.Position) })
	if later < 0 {
		later = len(r.Flaws)
	}
	r.insert(later, f)
}

// AddLast is for a flaw that has no place in the log.
func (r *Report) AddLast(f Flaw) { r.insert(len(r.Flaws), f) }

func (r *Report) insert(i int, f Flaw) {
	r.Flaws = slices.Insert(r.Flaws, i, f)
	r.Flaws, r.Intact = r.Flaws[:min(len(r.Flaws), MaxFlaws)], false
}

// AddEvent is Add for a record.
func (r *Report) AddEvent(record eventstore.Record, problem string) {
	r.Add(Flaw{record.Stream, &record.Revision, record.ID, problem, record.Position})
}

// AddFirst keeps to one flaw for a stream: that of its first bad event.
func (r *Report) AddFirst(record eventstore.Record, problem string) {
	r.Flaws = slices.DeleteFunc(r.Flaws, func(f Flaw) bool { return f.Stream == record.Stream && *f.Revision > record.Revision })
	if !r.Names(record.Stream) {
		r.AddEvent(record, problem)
	}
}

// Names reports whether a stream has a flaw.
func (r *Report) Names(stream string) bool {
	return stream != "" && slices.ContainsFunc(r.Flaws, func(f Flaw) bool { return f.Stream == stream })
}
