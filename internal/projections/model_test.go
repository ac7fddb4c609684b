package projections

import (
	"reflect"
	"testing"
)

func TestEachTableHasItsOwnRowWithATypeForEveryColumn(t *testing.T) {
	for _, table := range (replay{models: models}).tables() {
		if table.row.table() != table {
			t.Errorf("%s has another table's row", table.name)
		}
		for field := range reflect.TypeOf(table.row).Fields() {
			if field.Tag.Get("json") == "" || field.Tag.Get("sql") == "" {
				t.Errorf("%s: %s lacks the tag json or sql", table.name, field.Name)
			}
		}
	}
}
