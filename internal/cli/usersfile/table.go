package usersfile

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// damagedID tells a mistyped first row from a header.
	damagedID = regexp.MustCompile(`[0-9A-Fa-f]{6}-\w{3,5}-|[0-9A-Fa-f]{20}`)
	// otherIdentifier is a number, a phone or an email where a user's id belongs.
	otherIdentifier = regexp.MustCompile(`^(\+?[\d ()-]+|\S+@\S+)$`)
)

type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

func (r row) hasID() bool { return slices.ContainsFunc(r.cells, isID) }

func isID(cell string) bool {
	_, valid := parseID(cell)
	return valid
}

// table is a file's rows without the empty ones, and without the title and header.
type table struct {
	header   row
	rows     []row
	preamble []row
}

// parseTable takes the separator that sets the most ids apart.
func parseTable(text string) (table, error) {
	var (
		best    []row
		mostIDs int
	)
	for _, separator := range ",;\t|" {
		rows, ids := split(text, separator), 0
		for _, r := range rows {
			if r.hasID() {
				ids++
			}
		}
		if ids > mostIDs {
			best, mostIDs = rows, ids
		}
	}
	if mostIDs == 0 {
		return table{}, cmp.Or(checkQuotes(split(text, ',')), checkQuotes(split(text, ';')), ErrNoUsers)
	}
	if err := checkQuotes(best); err != nil {
		return table{}, err
	}

	start := dataStart(best)
	t := table{preamble: best[:start], rows: best[start:]}
	if start > 0 {
		t.header = best[start-1]
	}
	return t, nil
}

func split(text string, separator rune) (rows []row) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	// With lazy quotes and any number of fields, the only error is the end.
	for cells, err := reader.Read(); err == nil; cells, err = reader.Read() {
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if line, _ := reader.FieldPos(0); slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			rows = append(rows, row{line, cells})
		}
	}
	return rows
}

// checkQuotes notices a stray quote that has swallowed the rows below it.
func checkQuotes(rows []row) error {
	for _, r := range rows {
		for _, cell := range r.cells {
			if _, below, found := strings.Cut(cell, "\n"); found && damagedID.MatchString(below) {
				return fmt.Errorf("line %d: a quoted cell runs on into lines that hold ids: close the quote, or remove the cell", r.line)
			}
		}
	}
	return nil
}
