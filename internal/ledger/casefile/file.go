// Package casefile holds what an investigator takes away: events in words, a verdict, and the signed file of both.
// It checks such a file offline, and so imports no store.
package casefile

import (
	"bufio"
	"bytes"
	"crypto/ecdsa"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/wire"
)

// MaxLineSize bounds what a reader holds at once.
const MaxLineSize = 1 << 20

// ErrBadSignature means that a case file is not as the holder of the key wrote it.
var ErrBadSignature = errors.New("the signature does not match: the file was changed, or another service signed it")

// File is what a case file with a good signature says of itself.
type File struct {
	Header
	Report
	SignedBy PublicKey
	// Tree is the header's checkpoint. Proven counts the events whose proofs lead to it, and Unproven those that have none.
	Tree             checkpoint.Checkpoint
	Proven, Unproven int
	// Approvals are those that the proven events give, in one user's file.
	Approvals []*Approval
}

// Read shows visit each line, and then checks the signature and the proofs. Trust nothing that visit saw unless it succeeds.
func Read(file io.Reader, keys []PublicKey, visit func(Line) error) (File, error) {
	lines, digest := bufio.NewReaderSize(file, MaxLineSize), sha256.New()
	check, lie, reported := caseCheck{indexes: map[int64]uint64{}, approvals: newApprovalCheck()}, error(nil), false
	for number := 1; ; number++ {
		text, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) && len(text) == 0 {
			return File{}, errors.New("the file ends before its signature")
		} else if err != nil && !errors.Is(err, io.EOF) {
			return File{}, fmt.Errorf("line %d: %w", number, err)
		}
		var line Line
		if json.Unmarshal(text, &line) != nil || number == 1 && (line.Header == nil || line.Header.Format != Format) {
			return File{}, fmt.Errorf("line %d is not a line of a %s case file", number, Format)
		}
		if !line.isWrittenAs(text) || (line.Header != nil) != (number == 1) || (line.Signature != nil) != reported {
			err = errors.New("it is not as this release or an earlier one writes it, or is out of place")
		} else {
			err = check.see(line)
		}
		if err != nil && lie == nil {
			lie = fmt.Errorf("line %d: %w", number, err)
		}
		if line.Signature != nil {
			by := slices.IndexFunc(keys, func(key PublicKey) bool {
				return ecdsa.VerifyASN1(key.PublicKey, digest.Sum(nil), line.Signature)
			})
			if !line.isWrittenAs(text) || by < 0 || hasMore(lines) {
				return File{}, ErrBadSignature
			}
			check.file.SignedBy = keys[by]
			return check.file, lie
		}
		reported = line.Report != nil
		digest.Write(text)
		if err := visit(line); err != nil {
			return File{}, err
		}
	}
}

// Format is named in the header.
const Format = "pin-identity-ledger/1"

// Line is one line of a case file, with one field set, or an event with its proof and evidence. The file is a header,
// then each stream's events and its tip, then a report, and last the signature.
type Line struct {
	Header   *Header     `json:"header,omitempty"`
	Event    *wire.Entry `json:"event,omitempty"`
	Proof    *Proof      `json:"proof,omitempty"`
	Evidence *Evidence   `json:"evidence,omitempty"`
	Tip      *events.Tip `json:"tip,omitempty"`
	Progress *float64    `json:"progress,omitempty"`
	Report   *Report     `json:"report,omitempty"`
	// Signature is ECDSA P-256, in ASN.1, over the SHA-256 of all the lines before it.
	Signature []byte `json:"signature,omitempty"`
}

// Header says what a case file is of.
type Header struct {
	Format     string    `json:"format"`
	Issuer     string    `json:"issuer"`
	ExportedAt time.Time `json:"exportedAt"`
	ExportedBy id.User   `json:"exportedBy"`
	UserID     id.User   `json:"userId,omitzero"`
	// Note is a checkpoint, and CheckpointKey its verifier key. Older files have neither.
	Note          string `json:"checkpointNote,omitempty"`
	CheckpointKey string `json:"checkpointKey,omitempty"`
}

// isWrittenAs reports whether a line is one thing, in the one way to write it. So no other reader of JSON can find more in it.
func (l Line) isWrittenAs(text []byte) bool {
	kinds := []bool{l.Header != nil, l.Event != nil, l.Tip != nil, l.Progress != nil, l.Report != nil, l.Signature != nil}
	again, err := json.Marshal(l)
	// A byte that was not text was written as an escape, which reads back as a character.
	plain := func(b []byte) []byte { return bytes.ReplaceAll(b, []byte(`\ufffd`), []byte("\ufffd")) }
	again, text = plain(append(again, '\n')), plain(text)
	inFormat1 := bytes.Replace(again, []byte(`,"origin":{"recorded":false}`), nil, 1)
	return err == nil && len(slices.DeleteFunc(kinds, func(is bool) bool { return !is })) == 1 &&
		(l.Proof == nil && l.Evidence == nil || l.Event != nil) && (bytes.Equal(again, text) || bytes.Equal(inFormat1, text))
}

func hasMore(r *bufio.Reader) bool {
	next, _ := r.Peek(1)
	return len(next) > 0
}
