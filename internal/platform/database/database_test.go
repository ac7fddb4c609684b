package database_test

import (
	"testing"

	. "pin.internal/identity/test/apitest"
	"pin.internal/identity/test/pgtest"
)

func TestNoQueryIsCompiledWhateverTheServersDefault(t *testing.T) {
	db := pgtest.Connect(t, pgtest.EmptyDatabase(t)+"&jit=on")
	var jit string
	NoError(t, db.QueryRow(t.Context(), `show jit`).Scan(&jit))
	Equal(t, "jit", jit, "off")
}
