package events

import (
	"encoding/json"
	"fmt"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/id"
)

// schemaVersion is that of every type so far.
const schemaVersion = 1

// metadata keeps the envelope as raw bytes, because the hash covers exactly those.
type metadata struct {
	Envelope json.RawMessage `json:"envelope"`
	Hash     []byte          `json:"hash"`
}

// Stored is an event with its place in the log.
type Stored struct {
	Envelope
	Event    Event
	ID       id.Event
	Owner    id.User // of the stream
	Revision uint64
	Position eventstore.Position
}

// Decode reads a record, leaving its personal fields sealed. It refuses a type
// or version that it does not know: skipping one could skip a revocation.
func Decode(record eventstore.Record) (Stored, error) {
	fail := func(cause error) (Stored, error) {
		return Stored{}, fmt.Errorf("event %d of %s: %w", record.Revision, record.Stream, cause)
	}
	var meta struct {
		Envelope Envelope `json:"envelope"`
	}
	if err := json.Unmarshal(record.Metadata, &meta); err != nil {
		return fail(err)
	}
	construct, known := constructors[record.Type]
	if !known || meta.Envelope.Version != schemaVersion {
		return fail(fmt.Errorf("this release cannot read %q version %d: upgrade it", record.Type, meta.Envelope.Version))
	}
	event := construct()
	if err := json.Unmarshal(record.Data, event); err != nil {
		return fail(err)
	}
	owner, _ := StreamOwner(record.Stream)
	return Stored{
		Envelope: meta.Envelope, Event: event, ID: record.ID, Owner: owner, Revision: record.Revision, Position: record.Position,
	}, nil
}

// DecodeAll decodes the records of this service's streams. An EventStoreDB may hold others too.
func DecodeAll(records []eventstore.Record) ([]Stored, error) {
	all := make([]Stored, 0, len(records))
	for _, record := range records {
		if _, ours := StreamOwner(record.Stream); !ours {
			continue
		}
		stored, err := Decode(record)
		if err != nil {
			return nil, err
		}
		all = append(all, stored)
	}
	return all, nil
}
