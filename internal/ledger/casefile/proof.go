package casefile

import (
	"fmt"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/user"
	"pin.internal/identity/internal/wire"
)

// Proof shows that an event is in the tree of a case file's checkpoint.
type Proof struct {
	Index int64 `json:"index"`
	// Leaf is the event as it is stored, with its personal fields sealed.
	Leaf string           `json:"leaf"`
	Path tlog.RecordProof `json:"path"`
}

// check fails unless the leaf is in the tree, and says what the entry does.
func (p *Proof) check(in checkpoint.Checkpoint, entry wire.Entry) (eventstore.Record, error) {
	record := checkpoint.RecordIn(p.Leaf)
	if tlog.CheckRecord(p.Path, in.N, in.Hash, p.Index, tlog.RecordHash([]byte(p.Leaf))) != nil {
		return record, fmt.Errorf("the proof of event %s does not lead to the checkpoint", entry.EventID)
	}
	proven := Unreadable(record)
	if stored, err := events.Decode(record); err == nil {
		proven = Describe(user.New(stored.Owner), stored)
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
func bound(e wire.Entry) wire.Entry {
	e.Summary, e.Comment, e.Device, e.Origin = "", "", wire.Device{}, wire.Origin{SessionID: e.Origin.SessionID}
	e.OccurredAt, e.ExpiresAt, e.Until = e.OccurredAt.UTC(), e.ExpiresAt.UTC(), e.Until.UTC()
	return e
}
