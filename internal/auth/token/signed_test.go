package token

import (
	"strconv"
	"testing"
)

func TestOnlyATokenThatWasSignedCountsAsSigned(t *testing.T) {
	signed := newSignedTokens()
	for i := range 10_000 {
		if signed.add("own" + strconv.Itoa(i)); !signed.has("own" + strconv.Itoa(i)) {
			t.Fatal("forgot", i)
		}
	}
	for i := range 10_000 { // some two hundred of these have the place of an own one
		if signed.has("other" + strconv.Itoa(i)) {
			t.Fatal("took", i)
		}
	}
}
