package projections

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// column is a field of a row. Its tag sql holds the column's definition. If that allows null, a zero value is stored as null.
type column struct {
	field                     int
	name, sqlType, definition string
}

func (t *table) columns() (all []column) {
	for field := range reflect.TypeOf(t.row).Fields() {
		definition := field.Tag.Get("sql")
		words := strings.Fields(definition)
		all = append(all, column{len(all), words[0], words[1], definition})
	}
	return all
}

// valuesIn returns the column of some rows, as a list that Postgres reads without parsing.
func (c column) valuesIn(rows []row) any {
	switch c.sqlType {
	case "uuid":
		return listOf(c, rows, func(v reflect.Value) (id pgtype.UUID) {
			reflect.Copy(reflect.ValueOf(id.Bytes[:]), v)
			return pgtype.UUID{Bytes: id.Bytes, Valid: true}
		})
	case "timestamptz":
		return listOf(c, rows, func(v reflect.Value) pgtype.Timestamptz {
			at, _ := reflect.TypeAssert[time.Time](v)
			return pgtype.Timestamptz{Time: rounded(at), Valid: true}
		})
	case "bigint", "integer":
		return listOf(c, rows, func(v reflect.Value) pgtype.Int8 {
			if v.CanInt() {
				return pgtype.Int8{Int64: v.Int(), Valid: true}
			}
			return pgtype.Int8{Int64: int64(v.Uint()), Valid: true}
		})
	case "boolean":
		return listOf(c, rows, func(v reflect.Value) pgtype.Bool { return pgtype.Bool{Bool: v.Bool(), Valid: true} })
	case "text":
		return listOf(c, rows, func(v reflect.Value) pgtype.Text { return pgtype.Text{String: v.String(), Valid: true} })
	case "jsonb":
		return listOf(c, rows, func(v reflect.Value) []byte {
			encoded, _ := json.Marshal(v.Interface()) // a row holds only plain data
			return encoded
		})
	}
	return listOf(c, rows, func(v reflect.Value) []byte { return append([]byte{}, v.Bytes()...) })
}

// rounded does to the digit what Postgres does with a time that it reads as text, which is how format 3 stored imported times.
func rounded(t time.Time) time.Time {
	fraction := float64(t.Nanosecond()) / float64(time.Second)
	return time.Unix(t.Unix(), int64(math.RoundToEven(fraction*1e6))*int64(time.Microsecond))
}

func listOf[T any](c column, rows []row, convert func(reflect.Value) T) pgtype.FlatArray[T] {
	list, mayBeNull := make([]T, len(rows)), !strings.HasSuffix(c.definition, "not null")
	for i, r := range rows {
		if v := reflect.Indirect(reflect.ValueOf(r)).Field(c.field); !mayBeNull || !v.IsZero() {
			list[i] = convert(reflect.Indirect(v))
		}
	}
	return list
}
