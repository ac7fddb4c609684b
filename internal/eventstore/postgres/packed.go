package postgres

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"time"

	"github.com/google/uuid"

	"pin.internal/identity/internal/eventstore"
)

// Nearly every event is a refresh, and most of its text is the same each time. So the column "packed" holds only its values,
// as bytes. That is lossless: a record which would not come back to the byte stays text.
//
// This is a stored format. It is two bytes that say which pieces of the template are there, and then their values in order.

const packedType = "SessionRotatedEvent"

// template is the metadata, and then the data. A piece is its lead, a value and its tail.
var template = []struct {
	lead  string
	value codec
	tail  string
}{
	{`{"envelope":{`, nothing, ``},
	{`"key":`, codec{0, appended, appendedBack}, `,`},
	{`"version":1,"at":"`, instant, `","actor":{"kind":"anonymous"}`},
	{`,"traceparent":"00-`, hexadecimal(16), `-`},
	{``, hexadecimal(8), `-`},
	{``, hexadecimal(1), `"`},
	{`},"hash":"`, inBase64(32, base64.StdEncoding), `"}`},
	{`{"sessionId":"`, guid, `"`},
	{`,"expiresAt":"`, instant, `"`},
	{`,"device":"`, inBase64(0, base64.StdEncoding), `"`},
	{`,"retryKey":"`, inBase64(16, base64.RawURLEncoding), `"`},
	{`,"leftAt":"`, instant, `"`},
	{``, nothing, `}`},
}

// dataFrom is the first piece of the data.
const dataFrom = 7

// codec turns a value's text into size bytes, and back. A size of 0 stands for any, which a varint then gives.
type codec struct {
	size   int
	pack   func(to, text []byte) ([]byte, error)
	unpack func(to, packed []byte) []byte
}

var (
	nothing = codec{}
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

func appended(to, text []byte) ([]byte, error) { return append(to, text...), nil }
func appendedBack(to, packed []byte) []byte    { return append(to, packed...) }
func hexadecimal(size int) codec               { return codec{size, hex.AppendDecode, hex.AppendEncode} }
func inBase64(size int, e *base64.Encoding) codec {
	return codec{size, e.AppendDecode, e.AppendEncode}
}

// pack returns nil for a record that must stay text.
func pack(r eventstore.Record) []byte {
	if r.Type != packedType {
		return nil
	}
	var present uint16
	packed, rest, value := make([]byte, 2, 128), slices.Concat(r.Metadata, r.Data), make([]byte, 0, 32)
	for i, piece := range template {
		text, there := bytes.CutPrefix(rest, []byte(piece.lead))
		if !there {
			continue
		}
		present |= 1 << i
		text, rest, _ = bytes.Cut(text, []byte(piece.tail))
		if piece.value.pack != nil {
			value, _ = piece.value.pack(value[:0], text) // the comparison below finds any fault
			if piece.value.size == 0 {
				packed = binary.AppendUvarint(packed, uint64(len(value)))
			}
			packed = append(packed, value...)
		}
	}
	binary.BigEndian.PutUint16(packed, present)
	if metadata, data := unpack(packed); !bytes.Equal(metadata, r.Metadata) || !bytes.Equal(data, r.Data) {
		return nil
	}
	return packed
}

// unpack gives no text for a value that pack could not have made, which readers then find to be damage.
func unpack(packed []byte) (metadata, data []byte) {
	if len(packed) < 2 {
		return nil, nil
	}
	present, rest, split := binary.BigEndian.Uint16(packed), packed[2:], 0
	text := make([]byte, 0, 220+2*len(packed))
	for i, piece := range template {
		if i == dataFrom {
			split = len(text)
		}
		if present&(1<<i) == 0 {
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
	if len(rest) > 0 || present>>len(template) > 0 {
		return nil, nil
	}
	return text[:split:split], text[split:]
}
