package events

import (
	"bytes"
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
)

// A record's metadata is {"envelope":{...},"hash":"..."}, to the byte. It is cut
// rather than parsed: the hash covers the envelope's exact bytes, and a JSON
// parser would let a repeated key carry others past it.
var (
	beforeEnvelope = []byte(`{"envelope":`)
	beforeHash     = []byte(`,"hash":"`)
	afterHash      = []byte(`"}`)

	errMetadata = errors.New("its metadata is not an envelope and a hash")
)

// SplitMetadata returns what JoinMetadata turns into the same bytes. Garbled metadata is all envelope.
func SplitMetadata(metadata []byte) (envelope, hash []byte) {
	if envelope, hash, _ = splitMetadata(metadata); bytes.Equal(JoinMetadata(envelope, hash), metadata) {
		return envelope, hash
	}
	return metadata, nil
}

// JoinMetadata returns a record's metadata.
func JoinMetadata(envelope, hash []byte) []byte {
	if len(hash) == 0 {
		return envelope
	}
	return slices.Concat(beforeEnvelope, envelope, beforeHash, base64.StdEncoding.AppendEncode(nil, hash), afterHash)
}

func splitMetadata(metadata []byte) (envelope, hash []byte, err error) {
	rest, opened := bytes.CutPrefix(metadata, beforeEnvelope)
	rest, closed := bytes.CutSuffix(rest, afterHash)
	envelope, encoded, found := bytes.Cut(rest, beforeHash)
	hash, err = base64.StdEncoding.Strict().AppendDecode(nil, encoded)
	if !opened || !closed || !found || err != nil {
		return nil, nil, errMetadata
	}
	return envelope, hash, nil
}

// keyNamedIn spares parsing an envelope that is not yet known to be authentic.
func keyNamedIn(envelope []byte) int {
	rest, named := bytes.CutPrefix(envelope, []byte(`{"key":`))
	if !named {
		return 1
	}
	digits, _, _ := bytes.Cut(rest, []byte(","))
	number, _ := strconv.Atoi(string(digits)) // no key has the number 0
	return number
}
