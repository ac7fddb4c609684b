package ledger

import (
	"context"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/user"
)

// Export writes a signed case file of one user or, for the zero id, of the whole
// log. It verifies as it goes. Only one user's file has personal fields.
func (l *Ledger) Export(ctx context.Context, out io.Writer, userID, by id.User) error {
	key, err := l.Vault.Key(ctx, userID)
	if err != nil {
		return err
	}
	digest := sha256.New()
	e := &exporter{lines: json.NewEncoder(io.MultiWriter(out, digest))}
	if !userID.IsZero() {
		e.keys = l.Vault.EventKeys(userID, key)
	}
	if err := e.lines.Encode(Line{Header: &Header{exportFormat, l.Issuer, l.Now().UTC(), by, userID}}); err != nil {
		return err
	}
	v := verification{Ledger: l, onRecord: e.write, progress: func(share float64) error {
		return errors.Join(e.endStream(), e.lines.Encode(Line{Progress: &share}))
	}}
	report, err := v.run(ctx, userID)
	if err != nil {
		return err
	}
	if err := errors.Join(e.endStream(), e.lines.Encode(Line{Report: &report})); err != nil {
		return err
	}
	signature, err := ecdsa.SignASN1(rand.Reader, l.ExportKey, digest.Sum(nil))
	if err != nil {
		return err
	}
	return e.lines.Encode(Line{Signature: signature})
}

type exporter struct {
	lines *json.Encoder
	keys  events.Keys
	// user is nil between streams.
	user *user.User
	last eventstore.Record
}

func (e *exporter) write(record eventstore.Record) error {
	if e.user == nil || record.Stream != e.last.Stream {
		if err := e.endStream(); err != nil {
			return err
		}
		owner, _ := events.StreamOwner(record.Stream)
		e.user = user.New(owner)
	}
	e.last = record
	entry := unreadable(record)
	if stored, err := events.Decode(record); err == nil && stored.Open(e.keys) == nil {
		entry = describe(e.user, stored)
		e.user.Apply(stored.Event, stored.At)
	}
	return e.lines.Encode(Line{Event: &entry})
}

func (e *exporter) endStream() error {
	if e.user == nil {
		return nil
	}
	e.user = nil
	return e.lines.Encode(Line{Tip: new(events.TipAt(e.last))})
}
