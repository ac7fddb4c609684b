package usersfile

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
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
		return table{}, ErrNoUsers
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

// dataStart errs towards data, where a stray row is reported, rather than title, where it is not an error.
func dataStart(rows []row) int {
	named := slices.IndexFunc(rows, func(r row) bool { return !r.hasID() && slices.ContainsFunc(r.cells, namesUserID) })
	if named >= 0 && !slices.ContainsFunc(rows[:named], func(r row) bool { return sharesIDColumn(r, rows[named]) }) {
		return named + 1
	}
	firstID := slices.IndexFunc(rows, func(r row) bool { return r.hasID() || slices.ContainsFunc(r.cells, startsLikeID) })
	for i, r := range slices.Backward(rows[:firstID]) {
		if slices.ContainsFunc(r.cells, namesAnID) {
			return i + 1
		}
	}
	if stray := slices.IndexFunc(rows[:firstID], func(r row) bool { return otherIdentifier.MatchString(r.cells[0]) }); stray >= 0 {
		return stray
	}
	return firstID
}

// sharesIDColumn tells data above a repeated header from a title that quotes some id.
func sharesIDColumn(r, header row) bool {
	return isID(r.cell(slices.IndexFunc(header.cells, namesUserID)))
}

func startsLikeID(cell string) bool {
	firstWord, _, _ := strings.Cut(cell, " ")
	return damagedID.MatchString(firstWord)
}

func namesAnID(header string) bool {
	return strings.HasSuffix(letters(header), "id") || letters(header) == "user"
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

func (t table) chooseColumn(wanted string) (int, error) {
	var withIDs []int
	for _, r := range t.rows {
		for column, cell := range r.cells {
			if !slices.Contains(withIDs, column) && isID(cell) {
				withIDs = append(withIDs, column)
			}
		}
	}
	if slices.Sort(withIDs); len(withIDs) == 0 {
		return 0, ErrNoUsers
	}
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

func letters(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

func namesUserID(header string) bool {
	return slices.Contains([]string{"userid", "idпользователя"}, letters(header))
}

func namesSomethingElse(header string) bool {
	name := letters(header)
	return !namesUserID(header) && slices.ContainsFunc([]string{"session", "family", "event", "trace", "request", "device", "ticket"},
		func(word string) bool { return strings.HasPrefix(name, word) })
}
