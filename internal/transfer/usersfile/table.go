package usersfile

import (
	"slices"
	"strings"
)

type row struct {
	line  int
	cells []string
}

// appendRow leaves out an empty row.
func appendRow(rows []row, line int, cells []string) []row {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	if strings.Join(cells, "") == "" {
		return rows
	}
	return append(rows, row{line, cells})
}

func (r row) cell(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

func (r row) has(is func(cell string) bool) bool { return slices.ContainsFunc(r.cells, is) }

func (r row) hasUser() bool { return r.has(isID) || r.has(isNumber) }

// table is a file's rows, with the title and header set apart.
type table struct {
	header   row
	rows     []row
	preamble []row
}

// tableOf needs a row that has a user.
func tableOf(rows []row) table {
	start := dataStart(rows)
	t := table{preamble: rows[:start], rows: rows[start:]}
	if start > 0 {
		t.header = rows[start-1]
	}
	return t
}
