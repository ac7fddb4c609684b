package usersfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const noColumn = -1

// chooseColumn prefers ids to phone numbers, which change hands.
func (t table) chooseColumn(wanted string) (int, error) {
	withIDs, withNumbers := t.columnsWith(isID), t.columnsWith(isNumber)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(withIDs, withNumbers))))
	candidates := t.columnsOfIDs(withIDs)
	if wanted != "" {
		candidates = slices.DeleteFunc(slices.Clone(all), func(column int) bool {
			return wanted != strconv.Itoa(column+1) && !strings.EqualFold(strings.TrimSpace(wanted), t.header.cell(column))
		})
	} else if len(candidates) == 0 {
		candidates = t.columnsOfPhones(withNumbers)
	}
	switch {
	case len(all) == 0:
		return 0, ErrNoUsers
	case len(candidates) == 1:
		return candidates[0], nil
	case wanted != "":
		return 0, fmt.Errorf("--column %q does not name one column of users; ids or numbers are in %s", wanted, t.describe(all...))
	case len(candidates) == 0:
		return 0, fmt.Errorf("no column plainly holds user ids or phones; ids or numbers are in %s: choose with --column",
			t.describe(all...))
	default:
		return 0, fmt.Errorf("the user could be in %s: choose with --column", t.describe(candidates...))
	}
}

func (t table) columnsWith(is func(cell string) bool) (columns []int) {
	for _, r := range t.rows {
		for column, cell := range r.cells {
			if !slices.Contains(columns, column) && is(cell) {
				columns = append(columns, column)
			}
		}
	}
	slices.Sort(columns)
	return columns
}

// columnsOfIDs leaves out, beside a column that is named for the user, those that are plainly named for something else.
func (t table) columnsOfIDs(withIDs []int) []int {
	return slices.DeleteFunc(slices.Clone(withIDs), func(column int) bool {
		return (t.header.has(namesUserID) || t.header.has(namesPhone)) && otherHeader.MatchString(letters(t.header.cell(column)))
	})
}

// columnsOfPhones does not guess that bare digits under another name are phones: a tax number can be some stranger's.
func (t table) columnsOfPhones(withNumbers []int) []int {
	international := t.columnsWith(func(cell string) bool { return strings.HasPrefix(string(parsePhone(cell)), "+") })
	return slices.DeleteFunc(slices.Clone(withNumbers), func(column int) bool {
		if t.header.has(namesPhone) {
			return !namesPhone(t.header.cell(column))
		}
		return t.header.cell(column) != "" && !slices.Contains(international, column)
	})
}

// sessionColumn takes the first that is filled in. A session's id and its family's lead to the same device.
func (t table) sessionColumn(users int) int {
	for column, header := range t.header.cells {
		filled := func(r row) bool { return r.cell(column) != "" }
		if column != users && sessionHeader.MatchString(letters(header)) && slices.ContainsFunc(t.rows, filled) {
			return column
		}
	}
	return noColumn
}

func (t table) timeColumn(wanted bool) (int, error) {
	var named []int
	for column, header := range t.header.cells {
		if wanted && letters(header) == "undosince" {
			named = append(named, column)
		}
	}
	if len(named) > 1 {
		return noColumn, fmt.Errorf("the time could be in %s: delete one", t.describe(named...))
	}
	return append(named, noColumn)[0], nil
}

func (t table) describe(columns ...int) string {
	var names []string
	for _, column := range columns {
		name := fmt.Sprint("column ", column+1)
		if header := t.header.cell(column); header != "" && !isGarbled(header) {
			name += fmt.Sprintf(" (%.40q)", header)
		}
		names = append(names, name)
	}
	return strings.Join(names, " or ")
}
