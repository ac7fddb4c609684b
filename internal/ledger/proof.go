package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/tree"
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
func (p *Proof) check(in tree.Checkpoint, entry Entry) (eventstore.Record, error) {
	record := tree.RecordIn(p.Leaf)
	if tlog.CheckRecord(p.Path, in.N, in.Hash, p.Index, tlog.RecordHash([]byte(p.Leaf))) != nil {
		return record, fmt.Errorf("the proof of event %s does not lead to the checkpoint", entry.EventID)
	}
	proven := unreadable(record)
	if stored, err := events.Decode(record); err == nil {
		proven = describe(user.New(stored.Owner), stored)
	}
	// Format 2 words some summaries otherwise.
	worded := in.Undated || entry.Summary == proven.Summary || slices.Contains(personalSummaries[proven.Type], entry.Summary)
	if !worded || bound(entry) != bound(proven) {
		return record, fmt.Errorf("event %s does not say what its proof does", entry.EventID)
	}
	return record, nil
}

// personalSummaries are those that depend on a sealed field.
var personalSummaries = map[string][]string{
	events.Name(&events.UserRenamed{}):  {"Name set", "Name removed"},
	events.Name(&events.EmailChanged{}): {"Email set", "Email removed"},
	events.Name(&events.SessionRotated{}): {
		"Refreshed from a new address", "Refreshed from a new device", "Refreshed from a new device and address",
	},
}

// bound leaves out the fields that take a person's key or earlier events.
func bound(e Entry) Entry {
	e.Summary, e.Comment, e.Device, e.Origin = "", "", Device{}, Origin{SessionID: e.Origin.SessionID}
	e.OccurredAt, e.ExpiresAt, e.Until = e.OccurredAt.UTC(), e.ExpiresAt.UTC(), e.Until.UTC()
	return e
}
