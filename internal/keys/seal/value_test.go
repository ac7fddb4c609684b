package seal

import "testing"

func TestSealedTextOpensOnlyWholeAndForItsPurpose(t *testing.T) {
	key, err := NewBox(NewKey())
	if err != nil {
		t.Fatal(err)
	}
	text, err := WrapText(key, "link", 42)
	if got, genuine := UnwrapText[int](key, "link", text); err != nil || !genuine || got != 42 {
		t.Errorf("got %d, genuine %t, error %v", got, genuine, err)
	}
	for _, shown := range []struct{ purpose, text string }{{"cookie", text}, {"link", text[:len(text)-2]}, {"link", "?"}, {"link", ""}} {
		if _, genuine := UnwrapText[int](key, shown.purpose, shown.text); genuine {
			t.Errorf("%q opens as a %s", shown.text, shown.purpose)
		}
	}
}
