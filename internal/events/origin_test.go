package events

import (
	"bytes"
	"errors"
	"testing"

	"pin.internal/identity/internal/keys/seal"
)

func TestAnOriginIsSealedWithTheKeyOfWhoeverItBelongsTo(t *testing.T) {
	serviceKey, _ := seal.NewBox(bytes.Repeat([]byte{8}, seal.KeySize))
	from := Device{"private id", "private address", "private agent"}
	for _, c := range []struct {
		actor        ActorKind
		event        Event
		afterErasure Device
	}{
		{Owner, &TwoFactorSet{}, Device{}},
		{Anonymous, &SignInFailed{Device: Private(from)}, Device{}},
		{Admin, &SecurityReset{}, from},
	} {
		request := Envelope{Actor: Actor{Kind: c.actor}, From: Private(from)}
		records, _, err := chain.Extend(Tip{Stream: UserStream(owner)}, request, Keys{userKey, serviceKey}, []Event{c.event})
		if err != nil || bytes.Contains(records[0].Metadata, []byte("private")) {
			t.Fatalf("%v: %s", err, records[0].Metadata)
		}
		for key, want := range map[*seal.Box]Device{userKey: from, nil: c.afterErasure} {
			stored, err := Decode(records[0])
			if err := errors.Join(err, stored.Open(Keys{key, serviceKey})); err != nil || stored.Origin().Value != want {
				t.Errorf("%s: got %+v, %v; want %+v", c.actor, stored.Origin().Value, err, want)
			}
		}
	}
}
