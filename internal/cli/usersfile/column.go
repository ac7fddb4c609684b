package usersfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func (t table) chooseColumn(wanted string) (int, error) {
	var withIDs []int
	for _, r := range t.rows {
		for column, cell := range r.cells {
			if !slices.Contains(withIDs, column) && isID(cell) {
				withIDs = append(withIDs, column)
			}
		}
	}
	if len(withIDs) == 0 {
		return 0, ErrNoUsers
	}
	slices.Sort(withIDs)
	candidates := slices.DeleteFunc(slices.Clone(withIDs), func(column int) bool {
		if wanted != "" {
			return wanted != strconv.Itoa(column+1) && !strings.EqualFold(strings.TrimSpace(wanted), t.header.cell(column))
		}
		// Beside a column that is called the user id, one that is plainly called something else does not count.
		return slices.ContainsFunc(t.header.cells, namesUserID) && namesSomethingElse(t.header.cell(column))
	})
	switch {
	case len(candidates) == 1:
		return candidates[0], nil
	case wanted != "":
		return 0, fmt.Errorf("--column %q does not name one column of ids; ids are in %s", wanted, t.describe(withIDs))
	case len(candidates) == 0:
		return 0, fmt.Errorf("the user id column holds no ids; ids are in %s: choose with --column", t.describe(withIDs))
	default:
		return 0, fmt.Errorf("the user id could be in %s: choose with --column", t.describe(candidates))
	}
}

func (t table) describe(columns []int) string {
	var names []string
	for _, column := range columns {
		name := fmt.Sprint("column ", column+1)
		if header := t.header.cell(column); header != "" {
			name += fmt.Sprintf(" (%.40q)", header)
		}
		names = append(names, name)
	}
	return strings.Join(names, " or ")
}

func namesSomethingElse(header string) bool {
	name := letters(header)
	return !namesUserID(header) && slices.ContainsFunc([]string{"session", "family", "event", "trace", "request", "device", "ticket"},
		func(word string) bool { return strings.HasPrefix(name, word) })
}
