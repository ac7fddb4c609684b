package ledger

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"time"

	"pin.internal/identity/internal/events"
	"pin.internal/identity/internal/id"
)

const maxLineSize = 1 << 20

// ErrBadSignature means that a case file is not as the holder of the key wrote it.
var ErrBadSignature = errors.New("the signature does not match: the file was changed, or another service signed it")

// PublicKeyPEM returns the key that checks case files.
func (l *Ledger) PublicKeyPEM() ([]byte, error) {
	der, err := x509.MarshalPKIXPublicKey(&l.ExportKey.PublicKey)
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}), err
}

// ParsePublicKey reads what PublicKeyPEM wrote.
func ParsePublicKey(text []byte) (*ecdsa.PublicKey, error) {
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		if key, ok := parsed.(*ecdsa.PublicKey); ok {
			return key, nil
		}
	}
	return nil, errors.New("not a public key in PEM, as `identity ledger key` prints it")
}

// CaseFile is what a case file with a good signature says of itself.
type CaseFile struct {
	Header
	Report
}

// ReadCaseFile shows visit each line, and then checks the signature. Trust nothing that visit saw unless it succeeds.
func ReadCaseFile(file io.Reader, key *ecdsa.PublicKey, visit func(Line) error) (summary CaseFile, err error) {
	lines, digest := bufio.NewReaderSize(file, maxLineSize), sha256.New()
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
			if !isBareAndLast(line.Signature, string(text), lines) || !ecdsa.VerifyASN1(key, digest.Sum(nil), line.Signature) {
				return summary, ErrBadSignature
			}
			return summary, nil
		case line.Header != nil:
			summary.Header = *line.Header
		case line.Report != nil:
			summary.Report = *line.Report
		}
		digest.Write(text)
		if err := visit(line); err != nil {
			return summary, err
		}
	}
}

const exportFormat = "pin-identity-ledger/1"

// Line is one line of a case file, with one field set. The file is a header,
// then each stream's events and its tip, then a report, and last the signature.
type Line struct {
	Header   *Header     `json:"header,omitempty"`
	Event    *Entry      `json:"event,omitempty"`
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
}

// isBareAndLast reports whether nothing rides along unsigned, in the signature's line or after it.
func isBareAndLast(signature []byte, line string, rest *bufio.Reader) bool {
	bare, _ := json.Marshal(Line{Signature: signature}) // bytes always encode
	after, _ := rest.Peek(1)
	return line == string(bare)+"\n" && len(after) == 0
}
