package ledger

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"unicode/utf8"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/casefile"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/ledger/tree"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/typed"
	"pin.internal/identity/internal/user"
)

// Export writes a signed case file of one user or, for the zero id, of the whole
// log. It verifies as it goes. Only one user's file has personal fields.
func (l *Ledger) Export(ctx context.Context, out io.Writer, userID, by id.User) error {
	key, err := l.Vault.Key(ctx, userID)
	if err != nil {
		return err
	}
	v, end, err := l.beginVerification(ctx, userID)
	if err != nil {
		return err
	}
	defer end()
	digest := sha256.New()
	e := &exporter{verification: v, lines: json.NewEncoder(io.MultiWriter(out, digest)), view: v.leaves.view}
	header := casefile.Header{Format: casefile.Format, Issuer: l.Issuer, ExportedAt: l.Now().UTC(), ExportedBy: by, UserID: userID}
	if e.view != nil {
		header.Note = e.view.Note
		header.CheckpointKey, err = l.Tree.VerifierKey(e.view.Origin)
	}
	if err = cmp.Or(err, e.lines.Encode(casefile.Line{Header: &header})); err == nil && !userID.IsZero() {
		e.keys = events.KeysAbout(userID, key, l.Vault.ServiceKey())
		err = e.stream(ctx, events.UserStream(userID))
	}
	if err != nil {
		return err
	}
	report, err := v.run(ctx, func(records []eventstore.Record, share float64) error { return e.newStreams(ctx, records, share) })
	if err != nil {
		return err
	}
	if report.Intact && e.unproven > 0 {
		report.Add(casefile.Flaw{Problem: "the file has " + typed.Counted(e.unproven,
			"event") + " without a proof: see `identity status` for the tree"})
	}
	if err := e.lines.Encode(casefile.Line{Report: &report}); err != nil {
		return err
	}
	signature, err := ecdsa.SignASN1(rand.Reader, l.Keys.Current().Exports, digest.Sum(nil))
	if err != nil {
		return err
	}
	return e.lines.Encode(casefile.Line{Signature: signature})
}

type exporter struct {
	*verification
	lines    *json.Encoder
	keys     events.Keys
	view     *tree.View
	unproven int
}

// newStreams writes each stream of the whole log when the walk meets its first event.
func (e *exporter) newStreams(ctx context.Context, records []eventstore.Record, share float64) error {
	if !e.userID.IsZero() {
		return nil
	}
	for _, record := range records {
		if record.Revision > 0 {
			continue
		}
		if err := e.stream(ctx, record.Stream); err != nil {
			return err
		}
	}
	return e.lines.Encode(casefile.Line{Progress: &share})
}

func (e *exporter) stream(ctx context.Context, name string) error {
	var (
		tip      events.Tip
		writeErr error
	)
	_, err := e.fold(ctx, emptyReplay(name, e.keys), e.keys, func(before *user.User, s events.Step) bool {
		// What came after the request is left out, so that each event can have its proof.
		if at := s.Record.Position; e.until.Before(at) || e.view != nil && e.leaves.current && e.view.Position.Before(at) {
			return true
		}
		proof, err := prove(ctx, e.view, s.Record)
		if tip = events.TipAt(s.Record); proof == nil {
			e.unproven++
		}
		line := casefile.Line{Event: new(entryOf(before, s)), Proof: proof, Evidence: casefile.EvidenceOf(s.Event)}
		writeErr = cmp.Or(err, e.lines.Encode(line))
		return writeErr == nil
	})
	if err = cmp.Or(err, writeErr); err != nil || tip.Length == 0 {
		return err
	}
	return e.lines.Encode(casefile.Line{Tip: &tip})
}

// prove returns nil for an event that the checkpoint does not cover, which the report then accounts for.
func prove(ctx context.Context, view *tree.View, record eventstore.Record) (_ *casefile.Proof, err error) {
	p := &casefile.Proof{Leaf: string(checkpoint.LeafOf(record))}
	if view == nil || len(p.Leaf) > casefile.MaxLineSize/8 || !utf8.ValidString(p.Leaf) { // only a forged event is so large, or not text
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
