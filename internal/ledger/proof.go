package ledger

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/tree"
	"pin.internal/identity/internal/user"
)

// Proof shows that an event is in the tree of a case file's checkpoint.
type Proof struct {
	Index int64 `json:"index"`
	// Leaf is the event as it is stored, with its personal fields sealed.
	Leaf string           `json:"leaf"`
	Path tlog.RecordProof `json:"path"`
}

// prove returns nil for an event that the checkpoint does not cover, which the report then accounts for.
func prove(ctx context.Context, view *tree.View, record eventstore.Record) (_ *Proof, err error) {
	p := &Proof{Leaf: string(tree.LeafOf(record))}
	if view == nil || len(p.Leaf) > maxLineSize/8 || !utf8.ValidString(p.Leaf) { // only a forged event is so large, or not text
		return nil, nil
	}
	if p.Index, err = view.Find(ctx, record); err == nil {
		p.Path, err = view.Inclusion(ctx, p.Index)
	}
	if errors.Is(err, tree.ErrNotInTree) || errors.Is(err, tree.ErrDamaged) {
		return nil, nil
	}
	return p, err
}

// check fails unless the leaf is in the tree, and says what the entry does.
func (p *Proof) check(in tree.Checkpoint, entry Entry) (stream string, _ error) {
	if tlog.CheckRecord(p.Path, in.N, in.Hash, p.Index, tlog.RecordHash([]byte(p.Leaf))) != nil {
		return "", fmt.Errorf("the proof of event %s does not lead to the checkpoint", entry.EventID)
	}
	record := tree.RecordIn(p.Leaf)
	proven := unreadable(record)
	// An event of a later release is bound only as far as this one can read it.
	if stored, err := events.Decode(record); err != nil {
		entry = Entry{EventID: entry.EventID, Revision: entry.Revision, Type: entry.Type}
	} else if entry.Summary != proven.Summary {
		proven = describe(user.New(stored.Owner), stored)
	}
	if entry.bound() != proven.bound() {
		return "", fmt.Errorf("event %s does not say what its proof does", entry.EventID)
	}
	return record.Stream, nil
}

// bound leaves out the fields that take a person's key or earlier events, and so are vouched for by the signature alone.
func (e Entry) bound() Entry {
	e.Summary, e.Comment, e.Device, e.Origin = "", "", Device{}, Origin{SessionID: e.Origin.SessionID}
	e.OccurredAt, e.ExpiresAt, e.Until = e.OccurredAt.UTC(), e.ExpiresAt.UTC(), e.Until.UTC()
	return e
}

// proofCheck follows the lines of a case file.
type proofCheck struct {
	file *CaseFile
	// stream is that of the proofs since the last tip.
	stream string
	// next is the lowest index that the stream's next leaf can have.
	next int64
}

func (c *proofCheck) see(line Line) (err error) {
	switch {
	case line.Header != nil && line.Header.Note != "":
		if c.file.Tree, err = tree.ParseCheckpoint(line.Header.Note); err == nil &&
			!c.file.Tree.IsSignedBy(line.Header.CheckpointKey) {
			err = tree.ErrUnsigned
		}
	case line.Event != nil && line.Proof == nil:
		c.file.Unproven++
	case line.Event != nil:
		earlier := c.stream
		if c.stream, err = line.Proof.check(c.file.Tree, *line.Event); err == nil && earlier != "" && earlier != c.stream {
			err = errOtherStream
		}
		if err == nil && line.Proof.Index < c.next {
			err = errors.New("an event is repeated, or out of order")
		}
		c.file.Proven, c.next = c.file.Proven+1, line.Proof.Index+1
	case line.Tip != nil:
		if c.stream != "" && c.stream != line.Tip.Stream || !c.file.UserID.IsZero() && line.Tip.Stream != events.UserStream(c.file.UserID) {
			err = errOtherStream
		}
		c.stream, c.next = "", 0
	case line.Report != nil && c.stream != "":
		err = errOtherStream
	}
	return err
}

var errOtherStream = errors.New("a proof is of another person's event")
