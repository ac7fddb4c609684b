package checkpoint_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/ledger/checkpoint"
	"pin.internal/identity/internal/platform/id"
	. "pin.internal/identity/test/apitest"
)

const origin = "identity.test/ledger/20260301T090000Z-abcdef"

var noon = time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)

func parse(t *testing.T, signed string) checkpoint.Checkpoint {
	t.Helper()
	c, err := checkpoint.Parse(signed)
	NoError(t, err)
	return c
}

func TestACheckpointSaysWhichTreeItIsOfAndHowFarItReaches(t *testing.T) {
	c := parse(t, NewTree(t, origin).Of("a").Sign(noon))
	Equal(t, "the name", c.Origin, origin)
	Equal(t, "the size and the root", c.Tree, tlog.Tree{N: 1, Hash: tlog.RecordHash([]byte("a"))})
	Equal(t, "the position", c.Position, eventstore.Position{Commit: 1})
	Equal(t, "when it was begun, and complete", []time.Time{c.BegunAt(), c.CompleteAt}, []time.Time{noon.Add(-51 * time.Hour), noon})
	Equal(t, "undated", c.Undated, false)
}

func TestATextWithoutASizeARootOrASignatureIsNotACheckpoint(t *testing.T) {
	signed := NewTree(t, origin).Of("a").Sign(noon)
	unsigned, _, _ := strings.Cut(signed, "\n\n")
	for _, text := range []string{
		"", unsigned + "\n", strings.Replace(signed, "\n1\n", "\n-1\n", 1), strings.Replace(signed, "\n1\n", "\n1\nroot\n", 1),
	} {
		_, err := checkpoint.Parse(text)
		WantError(t, err, checkpoint.ErrNotACheckpoint)
	}
}

func TestAnEditedCheckpointIsToldFromOneThatAnotherKeySigned(t *testing.T) {
	tree := NewTree(t, origin).Of("a")
	for name, c := range map[string]struct {
		text            string
		signed, spoiled bool
	}{
		"as it was signed":  {tree.Sign(noon), true, false},
		"with another size": {strings.Replace(tree.Sign(noon), "\n1\n", "\n2\n", 1), false, true},
		"with another time": {strings.Replace(tree.Sign(noon), "complete 1", "complete 2", 1), false, true},
		"under another key": {NewTree(t, origin).Of("a").Sign(noon), false, false},
	} {
		read := parse(t, c.text)
		Equal(t, name, []bool{read.IsSignedBy(tree.Key), read.IsSpoiledUnder(tree.Key)}, []bool{c.signed, c.spoiled})
	}
}

func TestOnlyATreeThatHasGrownCanFollowACheckpoint(t *testing.T) {
	tree := NewTree(t, origin)
	earlier := parse(t, tree.Of("a", "b", "c").Sign(noon))
	for name, c := range map[string]struct {
		later    Tree
		conflict string
	}{
		"unchanged":        {tree.Of("a", "b", "c"), ""},
		"grown":            {tree.Of("a", "b", "c", "d", "e"), ""},
		"edited":           {tree.Of("a", "x", "c"), "fork"},
		"edited and grown": {tree.Of("a", "x", "c", "d"), "fork"},
		"with an insert":   {tree.Of("a", "x", "b", "c"), "fork"},
		"with one dropped": {tree.Of("a", "c", "d", "e"), "fork"},
		"reordered":        {tree.Of("a", "c", "b"), "fork"},
		"shrunk":           {tree.Of("a", "b"), "rollback"},
		"begun again":      {NewTree(t, origin+"2").Of("a", "b", "c"), "restart"},
	} {
		later := parse(t, c.later.Sign(noon))
		proof, _ := tlog.ProveTree(later.N, earlier.N, c.later) // a smaller tree has none
		Equal(t, name, cmp.Or(earlier.ConflictWith(later, proof), &checkpoint.Conflict{}).Kind, c.conflict)
	}
}

func TestGrowthWithoutAProofCountsAsAFork(t *testing.T) {
	tree := NewTree(t, origin)
	earlier, later := parse(t, tree.Of("a").Sign(noon)), parse(t, tree.Of("a", "b").Sign(noon))
	Equal(t, "the conflict", cmp.Or(earlier.ConflictWith(later, nil), &checkpoint.Conflict{}).Kind, "fork")
}

func TestACheckpointIsStaleOnceItIsFiveMinutesFromNowInEitherDirection(t *testing.T) {
	c := checkpoint.Checkpoint{CompleteAt: noon}
	for age, stale := range map[time.Duration]bool{0: false, 5 * time.Minute: false, 5*time.Minute + time.Second: true, -time.Hour: true} {
		Equal(t, fmt.Sprint("stale after ", age), c.IsStale(noon.Add(age)), stale)
	}
}

func TestALeafHoldsTheWholeStoredEvent(t *testing.T) {
	record := eventstore.Record{
		Stream: "user-1", Revision: 7, ID: id.NewEvent(), Type: "Some", Metadata: []byte(`{"m":1}`), Data: []byte("{\n}"),
	}
	Equal(t, "the record", checkpoint.RecordIn(string(checkpoint.LeafOf(record))), record)
}
