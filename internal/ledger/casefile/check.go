package casefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/wire"
)

var errOtherStream = errors.New("a proof is of another person's event")

// caseCheck follows the lines of a case file, and works out from the leaves what the file shows.
type caseCheck struct {
	file File
	// tip is where the events since the last tip lead, and next the lowest index that the stream's next leaf can have.
	tip  events.Tip
	next int64
	// indexes has a bit for each leaf that was seen.
	indexes      map[int64]uint64
	streams      int
	firstAt      time.Time
	approvals    approvalCheck
	hasApprovals bool
	// gap is the first thing that an honest file has only if its report says that the log is damaged.
	gap error
}

func (c *caseCheck) see(line Line) (err error) {
	switch {
	case line.Header != nil:
		if c.file.Header = *line.Header; line.Header.Note == "" {
			return nil
		}
		if c.file.Tree, err = checkpoint.Parse(line.Header.Note); err == nil && !c.file.Tree.IsSignedBy(line.Header.CheckpointKey) {
			return checkpoint.ErrUnsigned
		}
	case line.Event != nil:
		return c.seeEvent(*line.Event, line.Proof, *cmp.Or(line.Evidence, &Evidence{}))
	case line.Tip != nil:
		return c.seeTip(*line.Tip)
	case line.Report != nil:
		c.file.Report = *line.Report
		return c.conclude()
	}
	return err
}

func (c *caseCheck) seeEvent(entry wire.Entry, proof *Proof, opened Evidence) error {
	c.lacking(entry.Revision != c.tip.Length, "an event is missing before event %s", entry.EventID)
	if c.firstAt.IsZero() || entry.OccurredAt.Before(c.firstAt) {
		c.firstAt = entry.OccurredAt
	}
	if proof == nil {
		c.file.Unproven, c.tip.Length, c.tip.Hash, c.next = c.file.Unproven+1, entry.Revision+1, nil, math.MaxInt64
		c.lacking(c.file.Tree.Note != "" && !c.file.Tree.Undated, "event %s has no proof", entry.EventID)
		return nil
	}
	record, err := proof.check(c.file.Tree, entry)
	word, bit := proof.Index/64, uint64(1)<<(proof.Index&63)
	switch {
	case err != nil:
		return err
	case c.tip.Stream != "" && c.tip.Stream != record.Stream:
		return errOtherStream
	case c.indexes[word]&bit != 0:
		return fmt.Errorf("event %s is repeated", entry.EventID)
	}
	c.lacking(proof.Index < c.next, "event %s is out of order, or follows one that has no proof", entry.EventID)
	c.indexes[word] |= bit
	c.file.Proven, c.tip, c.next = c.file.Proven+1, events.TipAt(record), proof.Index+1
	c.hasApprovals = c.hasApprovals || !entry.ApprovalID.IsZero()
	if stored, unreadable := events.Decode(record); unreadable == nil && !c.file.UserID.IsZero() {
		err = c.approvals.see(stored, proof.Index, entry, opened)
		c.file.Approvals = c.approvals.given
	}
	return err
}

func (c *caseCheck) seeTip(tip events.Tip) error {
	switch {
	case c.tip.Stream != "" && c.tip.Stream != tip.Stream, !c.file.UserID.IsZero() && tip.Stream != events.UserStream(c.file.UserID):
		return errOtherStream
	case tip.Length == 0, tip.Length != c.tip.Length, c.tip.Hash != nil && !bytes.Equal(tip.Hash, c.tip.Hash):
		return errors.New("the tip is not that of the events before it")
	}
	c.tip, c.next, c.streams = events.Tip{}, 0, c.streams+1
	return nil
}

func (c *caseCheck) lacking(is bool, format string, args ...any) {
	if is && c.gap == nil {
		c.gap = fmt.Errorf(format, args...)
	}
}

// conclude holds the file's report to what its lines prove. The report may only take away from that.
func (c *caseCheck) conclude() error {
	f, oneUser := &c.file, !c.file.UserID.IsZero()
	if c.tip.Length > 0 {
		return errors.New("the last stream has no tip")
	}
	if !f.Intact {
		return nil
	}
	uncovered := cmp.Or(f.Checkpoint, &Coverage{}).Uncovered
	c.lacking(len(f.Flaws) > 0, "the report has flaws")
	c.lacking(oneUser && c.streams != 1, "one user has %d streams", c.streams)
	if f.Tree.Note != "" {
		c.lacking(!oneUser && int64(f.Proven) != f.Tree.N, "%d of the checkpoint's %d events are in the file", f.Proven, f.Tree.N)
		c.lacking(f.Proven+uncovered != f.Events || f.Unproven > uncovered, "the report counts other events than the file proves")
	}
	if c.gap != nil {
		return fmt.Errorf("the report says intact, but %w", c.gap)
	}
	f.Events, f.Streams = f.Proven+f.Unproven, c.streams
	f.Checkpoint = &Coverage{Origin: f.Tree.Origin, Size: f.Tree.N, Uncovered: uncovered, Note: f.Tree.Note}
	f.NoteReach(f.Tree, c.firstAt, f.ExportedAt, oneUser)
	if !oneUser && c.hasApprovals {
		f.LeaveOpen("who gave its approvals, which only one user's file shows")
	}
	if f.Tree.Undated {
		f.LeaveOpen("the summaries")
	}
	f.LeaveOpen("addresses, devices and free text, which rest on the signature alone")
	return nil
}
