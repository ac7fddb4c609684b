package usersfile

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Separators are what may stand between the cells of a row.
const Separators = ",;\t|"

// NewDecoder turns a file into UTF-8. It goes by a byte order mark before the encoding's name.
func NewDecoder(name string) (transform.Transformer, error) {
	encoding, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("--encoding %q is not known: try windows-1251, koi8-r or utf-16", name)
	}
	return unicode.BOMOverride(encoding.NewDecoder()), nil
}

func decode(content []byte, name string) (string, error) {
	decoder, err := NewDecoder(name)
	if err != nil {
		return "", err
	}
	text, _, err := transform.Bytes(decoder, content)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}

// textRows takes the separator that sets the most ids apart, and among those the most numbers.
func textRows(text string) ([]row, error) {
	var (
		best []row
		most [2]int
	)
	if isTooManyCells(text) {
		return nil, ErrTooManyCells
	}
	for _, separator := range Separators {
		rows, found := split(text, separator), [2]int{}
		for _, r := range rows {
			if r.has(isID) {
				found[0]++
			} else if r.has(isNumber) {
				found[1]++
			}
		}
		if slices.Compare(found[:], most[:]) > 0 {
			best, most = rows, found
		}
	}
	if best == nil {
		return nil, cmp.Or(checkQuotes(split(text, ',')), checkQuotes(split(text, ';')), ErrNoUsers)
	}
	return best, checkQuotes(best)
}

func isTooManyCells(text string) bool {
	rows := 0
	for line := range strings.Lines(text) {
		if rows++; rows > maxRows || len(line) > maxLine {
			return true
		}
	}
	return strings.ContainsFunc(Separators, func(separator rune) bool { return rows+strings.Count(text, string(separator)) > maxCells })
}

func split(text string, separator rune) (rows []row) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	// With lazy quotes and any number of fields, the only error is the end.
	for cells, err := reader.Read(); err == nil; cells, err = reader.Read() {
		line, _ := reader.FieldPos(0)
		rows = appendRow(rows, line, cells)
	}
	return rows
}

var longNumber = regexp.MustCompile(`\d([ ()-]*\d){9}`)

// checkQuotes notices a stray quote that has swallowed the rows below it.
func checkQuotes(rows []row) error {
	byNumber := !slices.ContainsFunc(rows, func(r row) bool { return r.has(isID) })
	for _, r := range rows {
		for _, cell := range r.cells {
			_, below, found := strings.Cut(cell, "\n")
			if found && (truncatedID.MatchString(below) || byNumber && longNumber.MatchString(below)) {
				return fmt.Errorf("line %d: a quoted cell runs on into lines that hold users: close the quote, or remove the cell", r.line)
			}
		}
	}
	return nil
}
