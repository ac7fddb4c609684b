package table

import (
	"strconv"
	"strings"
	"unicode"
)

// CSVCell returns a CSV cell that a spreadsheet will not run as a formula. Some
// split a line at semicolons and tabs whatever its quotes, so those count as starts too.
func CSVCell(cell string) string {
	var safe strings.Builder
	atStart := true
	for _, r := range cell {
		if atStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			safe.WriteByte('\'')
		}
		safe.WriteRune(r)
		atStart = strings.ContainsRune(";\t\r\n", r) || atStart && (unicode.IsSpace(r) || r == '"')
	}
	return safe.String()
}

// Printable spells out the characters that could move a terminal's cursor or reorder its text.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}
