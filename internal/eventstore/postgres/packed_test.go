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

// fullSignIn has every piece of the other template, in one record as no real event has them.
var fullSignIn = eventstore.Record{
	Type: "UserSignedInEvent",
	Metadata: bytes.Replace(bytes.Replace(fullRefresh.Metadata, []byte(`"anonymous"`), []byte(`"user","id":`+someID), 1),
		[]byte(`},"hash"`), []byte(`,"from":"3q2+7w==","bySession":`+someID+`},"hash"`), 1),
	Data: []byte(`{"sessionId":` + someID + `{"requestId":` + someID + `,"userId":` + someID + `,"revokedReason":"UserLogout",` +
		`"revokedByUserId":` + someID + `,"method":"Sms","requestId":` + someID + `,"expiresAt":"2026-04-02T12:00:00Z","hash":"AQID",` +
		`"platform":"ios","device":"3q2+7w==","attribution":"BAU=","knownDevice":` + someID + `,"returning":true,` +
		`"probation":{"until":"2026-03-06T12:00:00Z","ifSignedIn":true,"forgets":true,"liveFrom":7}`),
}

const someID = `"02000000-0000-0000-0000-000000000007"`

func TestThePackedFormOfASignInNeverChanges(t *testing.T) {
	wantPackedAs(t, fullSignIn, ""+
		"803ffffff7013200064c1d715dd001020000000000000000000000000000070af7651916cd43dd8448eb211c80319cb7ad6b71692033310104deadbe"+
		"ef0200000000000000000000000000000701020301020301020301020301020301020301020301020301020301020304050200000000000000000000"+
		"000000000702000000000000000000000000000007020000000000000000000000000000070a557365724c6f676f7574020000000000000000000000"+
		"0000000703536d730200000000000000000000000000000700064e78f09b10000301020303696f7304deadbeef020405020000000000000000000000"+
		"0000000700064c59cae3f00002377d")
}

func TestThePackedFormOfARefreshNeverChanges(t *testing.T) {
	const pinned = "1fff013200064c1d715dd0010af7651916cd43dd8448eb211c80319cb7ad6b716920333101010203010203010203010203010203010203" +
		"01020301020301020301020304050200000000000000000000000000000700064e78f09b1000" +
		"04deadbeefffeffeffeffeffeffeffeffeffeffeff00064c1d3bc08820"
	wantPackedAs(t, fullRefresh, pinned)
}

func wantPackedAs(t *testing.T, record eventstore.Record, pinned string) {
	t.Helper()
	if got := hex.EncodeToString(pack(record)); got != pinned {
		t.Error("packed as", got)
	}
	stored, _ := hex.DecodeString(pinned)
	if metadata, data := unpack(stored); !bytes.Equal(metadata, record.Metadata) || !bytes.Equal(data, record.Data) {
		t.Errorf("unpacked as %s %s", metadata, data)
	}
}

// Otherwise an edit of the column could go unseen, or an odd record come back as another.
func TestEachChangeOfOneFormChangesTheOther(t *testing.T) {
	wantEachChangeSeen(t, fullRefresh)
	wantEachChangeSeen(t, fullSignIn)
}

func wantEachChangeSeen(t *testing.T, record eventstore.Record) {
	t.Helper()
	random, packed := rand.New(rand.NewPCG(1, 2)), pack(record)
	changed := func(b []byte) []byte {
		b, at := slices.Clone(b), random.IntN(len(b))
		b[at] ^= byte(1 + random.IntN(255))
		return [][]byte{b, b[:at], append(b, 0)}[random.IntN(3)]
	}
	for range 20_000 {
		damaged := changed(packed)
		if metadata, data := unpack(damaged); bytes.Equal(metadata, record.Metadata) && bytes.Equal(data, record.Data) {
			t.Fatalf("%x reads as if it were whole", damaged)
		}
		odd := record
		odd.Data = changed(odd.Data)
		if values := pack(odd); values != nil {
			if _, data := unpack(values); !bytes.Equal(data, odd.Data) {
				t.Fatalf("%s came back as %s", odd.Data, data)
			}
		}
	}
}
