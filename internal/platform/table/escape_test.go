package table

import (
	"testing"
)

func TestNoCellCanRunAsAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+7": "'+7", "-2": "'-2", "@SUM(1)": "'@SUM(1)", "\t =1": "\t '=1", "a;=1": "a;'=1", "a\n=1": "a\n'=1",
		"a-b=c": "a-b=c", "": "",
	} {
		if got := CSVCell(cell); got != want {
			t.Errorf("%q: got %q, want %q", cell, got, want)
		}
	}
}

func TestNoTextCanDriveATerminal(t *testing.T) {
	if got, want := Printable("Аня's\x1b[2J\n\u202e"), `Аня's\x1b[2J\n\u202e`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
