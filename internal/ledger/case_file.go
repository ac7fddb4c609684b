package ledger

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
	"pin.internal/identity/internal/tree"
)

const maxLineSize = 1 << 20

// ErrBadSignature means that a case file is not as the holder of the key wrote it.
var ErrBadSignature = errors.New("the signature does not match: the file was changed, or another service signed it")

// CaseFile is what a case file with a good signature says of itself.
type CaseFile struct {
	Header
	Report
	SignedBy PublicKey
	// Tree is the header's checkpoint. Proven counts the events whose proofs lead to it, and Unproven those that have none.
	Tree             tree.Checkpoint
	Proven, Unproven int
}

// ReadCaseFile shows visit each line, and then checks the signature and the proofs. Trust nothing that visit saw unless it succeeds.
func ReadCaseFile(file io.Reader, keys []PublicKey, visit func(Line) error) (summary CaseFile, err error) {
	lines, digest := bufio.NewReaderSize(file, maxLineSize), sha256.New()
	proofs, badProof := proofCheck{file: &summary}, error(nil)
	for number := 1; ; number++ {
		text, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) && len(text) == 0 {
			return summary, errors.New("the file ends before its signature")
		}
		var line Line
		if err != nil && !errors.Is(err, io.EOF) {
			return summary, fmt.Errorf("line %d: %w", number, err)
		}
		if json.Unmarshal(text, &line) != nil || number == 1 && (line.Header == nil || line.Header.Format != exportFormat) {
			return summary, fmt.Errorf("line %d is not a line of a %s case file", number, exportFormat)
		}
		switch {
		case line.Signature != nil:
			by := slices.IndexFunc(keys, func(key PublicKey) bool {
				return ecdsa.VerifyASN1(key.PublicKey, digest.Sum(nil), line.Signature)
			})
			if by < 0 || !isBareAndLast(line.Signature, string(text), lines) {
				return summary, ErrBadSignature
			}
			summary.SignedBy = keys[by]
			return summary, badProof
		case line.Header != nil:
			summary.Header = *line.Header
		case line.Report != nil:
			summary.Report = *line.Report
		}
		if err := proofs.see(line); err != nil && badProof == nil {
			badProof = fmt.Errorf("line %d: %w", number, err)
		}
		digest.Write(text)
		if err := visit(line); err != nil {
			return summary, err
		}
	}
}

const exportFormat = "pin-identity-ledger/1"

// Line is one line of a case file, with one field set, or an event and its proof. The file is a header,
// then each stream's events and its tip, then a report, and last the signature.
type Line struct {
	Header   *Header     `json:"header,omitempty"`
	Event    *Entry      `json:"event,omitempty"`
	Proof    *Proof      `json:"proof,omitempty"`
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

// isBareAndLast reports whether nothing rides along unsigned, in the signature's line or after it.
func isBareAndLast(signature []byte, line string, rest *bufio.Reader) bool {
	bare, _ := json.Marshal(Line{Signature: signature}) // bytes always encode
	after, _ := rest.Peek(1)
	return line == string(bare)+"\n" && len(after) == 0
}
