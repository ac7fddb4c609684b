package events

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

// schemaVersion is that of every type so far.
const schemaVersion = 1

// Stored is an event with its place in the log.
type Stored struct {
	Envelope
	Event Event
	// Type is the name that it is stored under. For an earlier release's AdminAccessed, that may not be Event's name.
	Type  string
	ID    id.Event
	Owner id.User // of the stream
	eventstore.Place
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
	event, known := Blank(record)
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
	if err := json.Unmarshal(record.Data, event); err != nil {
		return fail(err)
	}
	if access, ok := event.(*AdminAccessed); ok {
		event = access.Typed()
	}
	owner, _ := StreamOwner(record.Stream)
	return Stored{envelope, event, record.Type, record.ID, owner, record.Place(), record.Position}, nil
}

// Blank returns an empty event of a record's type, if this release knows the type.
// A reader that picks records by it must take AdminAccessed, if it wants any event that Typed returns.
func Blank(record eventstore.Record) (_ Event, known bool) {
	kind, known := types[record.Type]
	if !known {
		return nil, false
	}
	return kind.blank(), true
}

// IsForeign reports whether neither the type nor the metadata of a record is this service's.
func IsForeign(record eventstore.Record) bool {
	_, known := types[record.Type]
	return !known && TipAt(record).Hash == nil
}
