package id

import "testing"

func TestAGUIDIsReadInEveryUsualSpelling(t *testing.T) {
	const want = "5b1f3c0e-8a41-4c2d-9e77-1a2b0000002a"
	for text, valid := range map[string]bool{
		want: true, "{5B1F3C0E-8A41-4C2D-9E77-1A2B0000002A}": true, `"` + want + `"`: true, "5b1f3c0e8a414c2d9e771a2b0000002a": true,
		"": false, want[1:]: false, "x" + want + "x": false, want + "\x00": false,
	} {
		var got Session
		if err := got.UnmarshalText([]byte(text)); (err == nil) != valid || valid && got.String() != want {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}

func TestASessionIdLeadsToItsFamilyAndParent(t *testing.T) {
	family := NewFamily()
	first := SessionOf(family, 0)
	third := Successor(Successor(first))
	if first.String() != family.String() || FamilyOf(third) != family || Generation(third) != 2 ||
		Parent(Parent(third)) != first || !Parent(first).IsZero() {
		t.Errorf("family %s, first %s, third %s", family, first, third)
	}
}
