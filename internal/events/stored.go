package events

import (
	"encoding/json"
	"fmt"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/id"
)

// schemaVersion is that of every type so far.
const schemaVersion = 1

// Stored is an event with its place in the log.
type Stored struct {
	Envelope
	Event    Event
	ID       id.Event
	Owner    id.User // of the stream
	Revision uint64
	Position eventstore.Position
}

// EnvelopeOf reads the envelope of a record of any type.
func EnvelopeOf(record eventstore.Record) (envelope Envelope, err error) {
	raw, _, err := splitMetadata(record.Metadata)
	if err == nil {
		err = json.Unmarshal(raw, &envelope)
	}
	return envelope, err
}

// Decode reads a record, leaving its personal fields sealed. It refuses a type
// or version that it does not know: skipping one could skip a revocation.
func Decode(record eventstore.Record) (Stored, error) {
	fail := func(cause error) (Stored, error) {
		return Stored{}, fmt.Errorf("event %d of %s: %w", record.Revision, record.Stream, cause)
	}
	kind, known := types[record.Type]
	if !known {
		return fail(fmt.Errorf("this release cannot read %q: upgrade it", record.Type))
	}
	envelope, err := EnvelopeOf(record)
	if err != nil {
		return fail(err)
	}
	if envelope.Version != schemaVersion {
		return fail(fmt.Errorf("this release cannot read %q version %d: upgrade it", record.Type, envelope.Version))
	}
	event := kind.blank()
	if err := json.Unmarshal(record.Data, event); err != nil {
		return fail(err)
	}
	owner, _ := StreamOwner(record.Stream)
	return Stored{Envelope: envelope, Event: event, ID: record.ID, Owner: owner, Revision: record.Revision, Position: record.Position}, nil
}

// DecodeWanted decodes the records whose type is wanted, which is asked of a blank event.
// It passes over other services' streams, which an EventStoreDB may hold, but never an unknown type.
func DecodeWanted(records []eventstore.Record, wanted func(Event) bool) ([]Stored, error) {
	var all []Stored
	for _, record := range records {
		kind, known := types[record.Type]
		if _, ours := StreamOwner(record.Stream); !ours || known && !wanted(kind.blank()) {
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
