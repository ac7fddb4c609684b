package projections

import (
	"cmp"
	"fmt"
	"strings"
)

// statement is several writes that run as one, so that they are atomic and a replica that freezes holds no lock.
type statement struct {
	steps []string
	args  []any
}

// bindList hides a list's length from the planner, which would otherwise plan each statement anew.
func (s *statement) bindList(list any, sqlType string) string {
	s.args = append(s.args, list)
	return fmt.Sprintf("(select $%d::%s[])", len(s.args), sqlType)
}

// insert adds a model's rows to its tables if an SQL condition holds. prefix picks copies of the tables.
// A row that is there already stays, so that a log which repeats itself cannot stop the model.
func (s *statement) insert(m *model, added *rows, prefix, condition string) {
	for _, t := range m.tables {
		kept := "true"
		if t.erasable && len(added.erased) > 0 {
			erased := "user_id = any(" + s.bindList(added.erased, "uuid") + "::uuid[])"
			s.steps = append(s.steps, fmt.Sprintf(`erased_%[1]s as (delete from %[2]s%[1]s where %[3]s and %[4]s)`, t.name, prefix,
				erased, condition))
			kept = "(" + erased + ") is not true"
		}
		if len(added.byTable[t]) == 0 {
			continue
		}
		var lists []string
		for _, c := range t.columns() {
			lists = append(lists, "unnest("+s.bindList(c.valuesIn(added.byTable[t]), c.sqlType)+") as "+c.name)
		}
		values := "*"
		if t.values != "" {
			values = fmt.Sprintf(t.values, prefix)
		}
		s.steps = append(s.steps, fmt.Sprintf(`new_%[1]s as (insert into %[2]s%[1]s as old
			select %[6]s from (select %[3]s) new where %[4]s and %[5]s on conflict %[7]s)`,
			t.name, prefix, strings.Join(lists, ", "), condition, kept, values, cmp.Or(t.merge, "do nothing")))
	}
}

func (s *statement) then(query string) string {
	return "with " + strings.Join(s.steps, ", ") + " " + query
}
