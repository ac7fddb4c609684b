package importfile

import (
	"bufio"
	"errors"
	"io"

	"golang.org/x/text/transform"

	"pin.internal/identity/internal/transfer/usersfile"
)

const (
	maxRowSize = 1 << 20
	// headSize is how much of a file its kind is told from, and the most that is read ahead.
	headSize = 16 << 10
)

var errLongRow = errors.New("a row is longer than 1 MiB, or a quote is not closed")

// text is a file in UTF-8, with every line ending as \n. It fails if a row runs on, which bounds the memory of any parser that reads it.
type text struct {
	decoded  *bufio.Reader
	afterCR  bool
	newlines int
	rowSize  int
}

func newText(file io.Reader, options Options) (*text, error) {
	decoder, err := usersfile.NewDecoder(options.Encoding)
	if err != nil {
		return nil, err
	}
	t := &text{decoded: bufio.NewReaderSize(transform.NewReader(file, decoder), headSize)}
	head, err := t.decoded.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return t, checkKind(head, options.From)
}

func (t *text) startRow() { t.rowSize = 0 }

func (t *text) Read(into []byte) (int, error) {
	if t.rowSize > maxRowSize+headSize {
		return 0, errLongRow
	}
	n, err := t.decoded.Read(into[:min(len(into), headSize)])
	kept := into[:0]
	for _, b := range into[:n] {
		switch {
		case b == '\n' && t.afterCR:
		case b == '\n' || b == '\r':
			kept, t.newlines = append(kept, '\n'), t.newlines+1
		default:
			kept = append(kept, b)
		}
		t.afterCR = b == '\r'
	}
	t.rowSize += n
	return len(kept), err
}
