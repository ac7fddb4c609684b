package importfile

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"pin.internal/identity/internal/transfer/usersfile"
)

const maxTitleLines = 50

var (
	// Without any of these, a user would lose their password, or come back from a ban.
	neededColumns = strings.Fields("id phone encrypted_password phone_confirmed_at banned_until")
	errNoHeader   = errors.New("no header names the columns id and phone: export all of auth.users as CSV, with its header")
)

type supabaseReader struct{ now time.Time }

// header is the names of the columns, as bareName spells them.
type header struct {
	line      int
	separator rune
	names     []string
}

// record is a row under its header.
type record struct {
	names, cells []string
}

func (s supabaseReader) read(t *text, emit func(Row) error) error {
	lines := bufio.NewReader(t)
	h, err := findHeader(lines)
	if err != nil {
		return err
	}
	rows := newCSVReader(lines, h.separator)
	for line := h.line; ; {
		t.startRow()
		cells, err := rows.Read()
		var row Row
		switch broken, isBroken := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return nil
		case isBroken && broken.StartLine == broken.Line:
			line, row.LeftOut = h.line+broken.Line, errors.New("a quote is out of place")
		case isBroken:
			return fmt.Errorf("line %d: a quote is not closed, so the rows below it cannot be told apart", h.line+broken.StartLine)
		case err != nil:
			return fmt.Errorf("after line %d: %w", line, err)
		case isBlank(cells) || h.isRepeatedIn(cells):
			continue
		default:
			below, _ := rows.FieldPos(0)
			line, row = h.line+below, s.rowUnder(h, cells)
		}
		row.Line = line
		if err := emit(row); err != nil {
			return err
		}
	}
}

func (s supabaseReader) rowUnder(h header, cells []string) Row {
	if len(cells) < len(h.names) || !isBlank(cells[len(h.names):]) {
		return Row{LeftOut: fmt.Errorf("the row has %d cells, and the header %d", len(cells), len(h.names))}
	}
	return s.rowOf(record{h.names, cells})
}

func newCSVReader(from io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(from)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord, rows.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return rows
}

func findHeader(lines *bufio.Reader) (header, error) {
	for number := 1; number <= maxTitleLines; number++ {
		line, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return header{}, err
		}
		for _, separator := range usersfile.Separators {
			cells, _ := newCSVReader(strings.NewReader(line), separator).Read()
			if h := (header{number, separator, bareNames(cells)}); slices.Contains(h.names, "id") && slices.Contains(h.names, "phone") {
				return h, h.check()
			}
		}
	}
	return header{}, errNoHeader
}

// bareNames leaves out the empty columns that a spreadsheet may add at the end.
func bareNames(cells []string) (names []string) {
	for i := 0; !isBlank(cells[i:]); i++ {
		names = append(names, bareName(cells[i]))
	}
	return names
}

func (h header) check() error {
	needed := neededColumns
	// Older servers have no deleted_at. One that has a later column has it, so the query left it out.
	if slices.Contains(h.names, bareName("is_anonymous")) || slices.Contains(h.names, bareName("deleted_at")) {
		needed = append(slices.Clone(needed), "deleted_at")
	}
	for _, column := range needed {
		first := slices.Index(h.names, bareName(column))
		if first < 0 {
			return fmt.Errorf("line %d: the column %s is missing: export all of auth.users", h.line, column)
		}
		if slices.Contains(h.names[first+1:], h.names[first]) {
			return fmt.Errorf("line %d: two columns are named %s", h.line, column)
		}
	}
	return nil
}

// isRepeatedIn notices where exports were joined.
func (h header) isRepeatedIn(cells []string) bool {
	return bareName(cells[0]) == h.names[0] && slices.Equal(bareNames(cells), h.names)
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// cell returns "" for a column that is not there, and for NULL as the dashboard or Postgres writes it.
func (r record) cell(column string) string {
	i := slices.Index(r.names, bareName(column))
	if i < 0 {
		return ""
	}
	if cell := strings.TrimSpace(r.cells[i]); !strings.EqualFold(cell, "null") && cell != `\N` {
		return cell
	}
	return ""
}
