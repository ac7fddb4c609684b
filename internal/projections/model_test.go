package projections

import (
	"reflect"
	"strings"
	"testing"
)

func TestEachTableHasItsOwnRowWithATypeForEveryColumn(t *testing.T) {
	for _, table := range (replay{models: models}).tables() {
		if table.row.table() != table {
			t.Errorf("%s has another table's row", table.name)
		}
		for field := range reflect.TypeOf(table.row).Fields() {
			if len(strings.Fields(field.Tag.Get("sql"))) < 2 {
				t.Fatalf("%s: the tag sql of %s lacks a name or a type", table.name, field.Name)
			}
		}
		for _, c := range table.columns() {
			c.valuesIn([]row{table.row}) // it panics on a field that does not suit its type
		}
	}
}
