package postgres

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pin.internal/identity/internal/eventstore"
)

// fullRefresh has every piece of the template.
var fullRefresh = eventstore.Record{
	Type: "SessionRotatedEvent",
	Metadata: []byte(`{"envelope":{"key":2,"version":1,"at":"2026-03-03T12:00:00.000001Z","actor":{"kind":"anonymous"},` +
		`"traceparent":"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"},"hash":"` + strings.Repeat("AQID", 10) + `BAU="}`),
	Data: []byte(`{"sessionId":"02000000-0000-0000-0000-000000000007","expiresAt":"2026-04-02T12:00:00Z","device":"3q2+7w==",` +
		`"retryKey":"_-_-_-_-_-_-_-_-_-_-_w","leftAt":"2026-03-03T11:45:00.5Z"}`),
}

func TestThePackedFormNeverChanges(t *testing.T) {
	const pinned = "1fff013200064c1d715dd0010af7651916cd43dd8448eb211c80319cb7ad6b716920333101010203010203010203010203010203010203" +
		"01020301020301020301020304050200000000000000000000000000000700064e78f09b1000" +
		"04deadbeefffeffeffeffeffeffeffeffeffeffeff00064c1d3bc08820"
	if got := hex.EncodeToString(pack(fullRefresh)); got != pinned {
		t.Error("packed as", got)
	}
	stored, _ := hex.DecodeString(pinned)
	if metadata, data := unpack(stored); !bytes.Equal(metadata, fullRefresh.Metadata) || !bytes.Equal(data, fullRefresh.Data) {
		t.Errorf("unpacked as %s %s", metadata, data)
	}
}

// Otherwise an edit of the column could go unseen, or an odd record come back as another.
func TestEachChangeOfOneFormChangesTheOther(t *testing.T) {
	random, packed := rand.New(rand.NewPCG(1, 2)), pack(fullRefresh)
	changed := func(b []byte) []byte {
		b, at := slices.Clone(b), random.IntN(len(b))
		b[at] ^= byte(1 + random.IntN(255))
		return [][]byte{b, b[:at], append(b, 0)}[random.IntN(3)]
	}
	for range 20_000 {
		damaged := changed(packed)
		if metadata, data := unpack(damaged); bytes.Equal(metadata, fullRefresh.Metadata) && bytes.Equal(data, fullRefresh.Data) {
			t.Fatalf("%x reads as if it were whole", damaged)
		}
		odd := fullRefresh
		odd.Data = changed(odd.Data)
		if values := pack(odd); values != nil {
			if _, data := unpack(values); !bytes.Equal(data, odd.Data) {
				t.Fatalf("%s came back as %s", odd.Data, data)
			}
		}
	}
}
