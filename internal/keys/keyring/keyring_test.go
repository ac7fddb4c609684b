package keyring_test

import (
	"testing"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/keys/keyring"
	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/logtest"
	"pin.internal/identity/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func advance(t *testing.T, k *keyring.Keyring, emergency bool, to keyring.Rotation) {
	number, err := k.Announce(t.Context(), emergency)
	NoError(t, err)
	NoError(t, k.Advance(t.Context(), number, func(r *keyring.Rotation) { r.Stage, r.Cutoff = to.Stage, to.Cutoff }))
}

func TestAnAnnouncedGenerationIsAcceptedBeforeItIsUsed(t *testing.T) {
	k := logtest.Open(t).Keys
	ticket := k.Tickets().Seal([]byte("before"), "test")
	advance(t, k, false, keyring.Rotation{Stage: keyring.Announced})
	Equal(t, "current and accepted", []int{k.Current().Number, len(k.Accepted())}, []int{1, 2})
	advance(t, k, false, keyring.Rotation{Stage: keyring.Complete})
	Equal(t, "current", k.Current().Number, 2)
	_, err := k.Tickets().Open(ticket, "test")
	NoError(t, err)
}

func TestAWithdrawnChainKeyCountsOnlyUpToTheCutoff(t *testing.T) {
	k := logtest.Open(t).Keys
	advance(t, k, true, keyring.Rotation{Stage: keyring.Complete, Cutoff: &eventstore.Position{Commit: 7}})
	var counts []bool
	for _, at := range []uint64{7, 8, 0} {
		key, err := k.ChainKeyAt(1, eventstore.Position{Commit: at})
		NoError(t, err)
		counts = append(counts, key != nil)
	}
	Equal(t, "at the cutoff, after it and at no position", counts, []bool{true, false, false})
	Equal(t, "accepted", len(k.Accepted()), 1)
}

func TestOnlyTheLatestMasterKeyOpensTheSameKeys(t *testing.T) {
	l := logtest.Open(t)
	right, err := keyring.ParseMasterKey(keyring.NewMasterKey())
	NoError(t, err)
	_, err = keyring.Open(t.Context(), l.DB, right, l.Now)
	WantError(t, err, keyring.ErrWrongMasterKey)
	NoError(t, l.Keys.Rewrap(t.Context(), right))
	again, err := keyring.Open(t.Context(), l.DB, right, l.Now)
	NoError(t, err)
	Equal(t, "the chain key", again.Current().Chain.Sum(), l.Keys.Current().Chain.Sum())
}
