package events

import (
	"crypto/hmac"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/seal"
	"pin.internal/identity/internal/platform/id"
)

// Tip is the end of a stream's hash chain. With only Stream set, it is an empty stream's.
type Tip struct {
	Stream string `json:"stream"`
	Length uint64 `json:"length"`
	Hash   []byte `json:"hash"`
}

// TipAt returns the tip that a record claims to be, unchecked. Unreadable metadata claims no hash.
func TipAt(record eventstore.Record) Tip {
	_, hash, _ := splitMetadata(record.Metadata)
	return Tip{record.Stream, record.Revision + 1, hash}
}

// Chain links each event to the one before it with a keyed hash.
type Chain struct{ Keys ChainKeys }

// ChainKeys are numbered from 1, and each event names its own.
type ChainKeys interface {
	// ChainKey returns the key for new events.
	ChainKey() (number int, _ seal.MAC)
	// ChainKeyAt returns nil if no such key could have written an event at that position.
	ChainKeyAt(number int, at eventstore.Position) (seal.MAC, error)
}

// Extend turns events into the records that follow tip. A personal field whose key is nil is left out.
func (c Chain) Extend(tip Tip, envelope Envelope, keys Keys, events []Event) ([]eventstore.Record, Tip, error) {
	records := make([]eventstore.Record, len(events))
	number, key := c.Keys.ChainKey()
	if number > 1 {
		envelope.Key = number
	}
	for i, event := range events {
		if !isListed(event) {
			return nil, tip, fmt.Errorf("%T is not registered, so no reader could decode it", event)
		}
		rawEnvelope, err := envelope.sealedFor(event, keys)
		if err != nil {
			return nil, tip, err
		}
		for _, field := range personalFields(event) {
			if err := field.seal(keys.Person); err != nil {
				return nil, tip, err
			}
		}
		record := eventstore.Record{ID: id.NewEvent(), Stream: tip.Stream, Revision: tip.Length, Type: Name(event)}
		if record.Data, err = json.Marshal(event); err != nil {
			return nil, tip, err
		}
		tip = after(key, tip, record, rawEnvelope)
		record.Metadata = JoinMetadata(rawEnvelope, tip.Hash)
		records[i] = record
	}
	return records, tip, nil
}

// Check returns the damage, unless record is the event that was written after tip. An error means that it cannot tell.
func (c Chain) Check(tip Tip, record eventstore.Record) (*Damage, error) {
	broken := func(revision uint64, problem string) (*Damage, error) {
		problem = fmt.Sprintf("the hash chain is broken: event %d of %s is %s", revision, tip.Stream, problem)
		return &Damage{record.Place(), problem, IsForeign(record)}, nil
	}
	if record.Revision != tip.Length {
		return broken(tip.Length, "missing")
	}
	envelope, hash, garbled := splitMetadata(record.Metadata)
	key, err := c.Keys.ChainKeyAt(keyNamedIn(envelope), record.Position)
	if err != nil {
		return nil, err
	}
	if garbled != nil || key == nil || !hmac.Equal(after(key, tip, record, envelope).Hash, hash) {
		return broken(record.Revision, "not the one that was written there")
	}
	return nil, nil
}

func after(key seal.MAC, tip Tip, record eventstore.Record, envelope []byte) Tip {
	return Tip{tip.Stream, tip.Length + 1, key.Sum(
		[]byte(tip.Stream), binary.BigEndian.AppendUint64(nil, tip.Length),
		record.ID[:], []byte(record.Type), envelope, record.Data, tip.Hash,
	)}
}
