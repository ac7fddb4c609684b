package projections

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

// statement is several writes that run as one, so that they are atomic and a replica that freezes holds no lock.
type statement struct {
	steps []string
	args  []any
}

func (s *statement) bind(value any) string {
	s.args = append(s.args, value)
	return fmt.Sprint("$", len(s.args))
}

// insert adds a model's rows to its tables if an SQL condition holds. prefix picks copies of the tables.
// A row that is there already stays, so that a log which repeats itself cannot stop the model.
func (s *statement) insert(m *model, added *rows, prefix, condition string) error {
	for _, t := range m.tables {
		kept := "true"
		if t.erasable && len(added.erased) > 0 {
			erased := "user_id = any(" + s.bind(added.erased) + ")"
			s.steps = append(s.steps, fmt.Sprintf(`erased_%[1]s as (delete from %[2]s%[1]s where %[3]s and %[4]s)`, t.name, prefix,
				erased, condition))
			kept = "(" + erased + ") is not true"
		}
		if len(added.byTable[t]) == 0 {
			continue
		}
		encoded, err := json.Marshal(added.byTable[t])
		if err != nil {
			return err
		}
		values := "*"
		if t.values != "" {
			values = fmt.Sprintf(t.values, prefix)
		}
		s.steps = append(s.steps, fmt.Sprintf(`new_%[1]s as (insert into %[2]s%[1]s as old
			select %[6]s from json_populate_recordset(null::%[2]s%[1]s, %[3]s) where %[4]s and %[5]s on conflict %[7]s)`,
			t.name, prefix, s.bind(encoded), condition, kept, values, cmp.Or(t.merge, "do nothing")))
	}
	return nil
}

func (s *statement) then(query string) string {
	return "with " + strings.Join(s.steps, ", ") + " " + query
}

// bytea marshals as Postgres spells bytes.
type bytea []byte

func (b bytea) MarshalText() ([]byte, error) { return hex.AppendEncode([]byte(`\x`), b), nil }

// IsZero makes "omitzero" leave a column null. "omitempty" would look at the text, which is never empty.
func (b bytea) IsZero() bool { return len(b) == 0 }
