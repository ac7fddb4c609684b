package postgres

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/eventstore"
)

// Nearly every event is a refresh, a sign-in or a sign-out, and most of its text is the same each time. So the column "packed"
// holds only its values, as bytes. That is lossless: a record which would not come back to the byte stays text.
//
// This is a stored format. It is a header with a bit for each piece of the template that is there, and then their values in order.

// template is the text that some types of record may have.
type template struct {
	headerSize int
	// mark is a bit of the header's first byte that tells the templates apart.
	mark           uint64
	metadata, data []piece
}

// piece is its lead, a value and its tail. A value without a tail is all the text that is left.
type piece struct {
	lead  string
	value codec
	tail  string
}

// codec turns a value's text into size bytes, and back. A size of 0 stands for any, which a varint then gives.
type codec struct {
	size   int
	pack   func(to, text []byte) ([]byte, error)
	unpack func(to, packed []byte) []byte
}

var (
	nothing = codec{}
	asItIs  = codec{0, func(to, text []byte) ([]byte, error) { return append(to, text...), nil },
		func(to, packed []byte) []byte { return append(to, packed...) }}
	sealed  = inBase64(0, base64.StdEncoding)
	instant = codec{8, func(to, text []byte) ([]byte, error) {
		var t time.Time
		err := t.UnmarshalText(text)
		return binary.BigEndian.AppendUint64(to, uint64(t.UnixMicro())), err
	}, func(to, packed []byte) []byte {
		return time.UnixMicro(int64(binary.BigEndian.Uint64(packed))).UTC().AppendFormat(to, time.RFC3339Nano)
	}}
	guid = codec{16, func(to, text []byte) ([]byte, error) {
		parsed, err := uuid.ParseBytes(text)
		return append(to, parsed[:]...), err
	}, func(to, packed []byte) []byte { return append(to, uuid.UUID(packed).String()...) }}
)

func hexadecimal(size int) codec { return codec{size, hex.AppendDecode, hex.AppendEncode} }
func inBase64(size int, e *base64.Encoding) codec {
	return codec{size, e.AppendDecode, e.AppendEncode}
}

// pack returns nil for a record that must stay text.
func pack(r eventstore.Record) []byte {
	t := templates[r.Type]
	if t == nil {
		return nil
	}
	header, bit := t.mark, uint64(1)
	packed, value := make([]byte, t.headerSize, 128+len(r.Data)), make([]byte, 0, 32)
	add := func(pieces []piece, rest []byte) {
		for _, piece := range pieces {
			if text, there := bytes.CutPrefix(rest, []byte(piece.lead)); there && len(rest) > 0 {
				if header, rest = header|bit, text; piece.value.pack != nil {
					text, rest = piece.cut(text)
					value, _ = piece.value.pack(value[:0], text) // the comparison below finds any fault
					if piece.value.size == 0 {
						packed = binary.AppendUvarint(packed, uint64(len(value)))
					}
					packed = append(packed, value...)
				}
			}
			bit <<= 1
		}
	}
	add(t.metadata, r.Metadata)
	add(t.data, r.Data)
	copy(packed, binary.BigEndian.AppendUint64(nil, header)[8-t.headerSize:])
	if metadata, data := unpack(packed); !bytes.Equal(metadata, r.Metadata) || !bytes.Equal(data, r.Data) {
		return nil
	}
	return packed
}

func (p piece) cut(text []byte) (value, rest []byte) {
	if p.tail == "" {
		return text, nil
	}
	value, rest, _ = bytes.Cut(text, []byte(p.tail))
	return value, rest
}

// unpack gives no text for a value that pack could not have made, which readers then find to be damage.
func unpack(packed []byte) (metadata, data []byte) {
	t := refreshes
	if len(packed) > 0 && packed[0]&0x80 != 0 {
		t = signInsAndOuts
	}
	if len(packed) < t.headerSize {
		return nil, nil
	}
	var present uint64
	for _, b := range packed[:t.headerSize] {
		present = present<<8 | uint64(b)
	}
	present &^= t.mark
	rest, text, ends := packed[t.headerSize:], make([]byte, 0, 220+2*len(packed)), [2]int{}
	for part, pieces := range [][]piece{t.metadata, t.data} {
		for i := range pieces {
			piece, isThere := &pieces[i], present&1 != 0
			if present >>= 1; !isThere {
				continue
			}
			text = append(text, piece.lead...)
			if piece.value.unpack != nil {
				size, skipped := uint64(piece.value.size), 0
				if size == 0 {
					size, skipped = binary.Uvarint(rest)
				}
				if skipped < 0 || size > uint64(len(rest)-skipped) {
					return nil, nil
				}
				text, rest = piece.value.unpack(text, rest[skipped:][:size]), rest[skipped:][size:]
			}
			text = append(text, piece.tail...)
		}
		ends[part] = len(text)
	}
	if len(rest) > 0 || present > 0 {
		return nil, nil
	}
	return text[:ends[0]:ends[0]], text[ends[0]:]
}
