package projections

import (
	"strings"
	"testing"

	"pin.internal/identity/internal/eventstore"
	"pin.internal/identity/internal/platform/id"
)

func FuzzParseCursor(f *testing.F) {
	f.Add(Cursor{eventstore.Position{Commit: 7, Prepare: 5}, 3, id.Event{1}}.String())
	f.Add("AAAA")
	f.Fuzz(func(t *testing.T, text string) {
		cursor, err := ParseCursor(text)
		if err == nil && text != "" && cursor.String() != strings.NewReplacer("\r", "", "\n", "").Replace(text) {
			t.Errorf("%q was read as %s", text, cursor)
		}
	})
}
