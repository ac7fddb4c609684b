package compact

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type sample struct {
	Text         string
	Below        int64
	Above        uint32
	Flags        []bool
	ID           [4]byte
	Bytes, Empty []byte
	Times        [3]time.Time
	Inner        *struct{ Name string }
	Missing      *int
}

var full = sample{
	"Анна\xff", -5, 1 << 31, []bool{true, false}, [4]byte{1, 2, 3, 4}, []byte{0, 9}, []byte{},
	[3]time.Time{time.Unix(-7, 123456789).UTC(), {}, time.Unix(1e9, 0).In(time.FixedZone("", -5*3600))}, &struct{ Name string }{}, nil,
}

func TestAValueComesBackAsItWas(t *testing.T) {
	var got sample
	err := Read(Append(nil, &full), &got)
	sameText := cmp.Comparer(func(a, b time.Time) bool { return a.Format(time.RFC3339Nano) == b.Format(time.RFC3339Nano) })
	if diff := cmp.Diff(full, got, sameText); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestBytesThatAreCutShortOrGoOnAreRefused(t *testing.T) {
	whole := Append(nil, &full)
	for length := range len(whole) + 2 {
		if err := Read(append(whole, 0)[:length], new(sample)); (err == nil) != (length == len(whole)) {
			t.Errorf("%d of %d bytes: %v", length, len(whole), err)
		}
	}
}

func TestFieldsThatSwapPlacesChangeTheShape(t *testing.T) {
	if Shape[[]struct{ A, B int }]() == Shape[[]struct{ B, A int }]() {
		t.Error("one would be read as the other")
	}
}
