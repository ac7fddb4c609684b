// Package usersfile reads a list of user ids: one to a line, or in one column
// of a CSV file as a spreadsheet saves it.
package usersfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pin.internal/identity/internal/id"
)

// MaxSize is the most text that a file may hold.
const MaxSize = 32 << 20

var (
	// ErrTooLarge means that the file is over MaxSize.
	ErrTooLarge = errors.New("the file is larger than 32 MiB: split it")
	// ErrNoUsers means that no cell holds an id.
	ErrNoUsers = errors.New("the file holds no user ids: it must be text, with one GUID to a line or in a CSV column")
)

// Entry is a user and the first line that names them.
type Entry struct {
	Line int
	User id.User
}

// BadRow is a row that should have named a user.
type BadRow struct {
	Line   int
	Reason string
}

// List is what a file says.
type List struct {
	Users      []Entry
	Bad        []BadRow
	Duplicates int
	// Column counts from 1. Header is its name, if it has one.
	Column int
	Header string
	// Skipped holds the rows that were taken for a title or header.
	Skipped []string
}

// Read parses a file. column is a header or a number from 1; if empty, the one column of ids is found.
func Read(file io.Reader, column string) (List, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxSize+1))
	if err != nil {
		return List{}, err
	}
	if len(text) > MaxSize {
		return List{}, ErrTooLarge
	}
	t, err := parseTable(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	if err != nil {
		return List{}, err
	}
	index, err := t.chooseColumn(column)
	if err != nil {
		return List{}, err
	}
	return t.list(index), nil
}

func (t table) list(column int) List {
	list, seen := List{Column: column + 1, Header: t.header.cell(column)}, map[id.User]bool{}
	for _, r := range t.preamble {
		list.Skipped = append(list.Skipped, strings.Join(r.cells, ", "))
	}
	for _, r := range t.rows {
		value := r.cell(column)
		switch user, valid := parseID(value); {
		case value == "":
			list.Bad = append(list.Bad, BadRow{r.line, fmt.Sprintf("column %d is empty", list.Column)})
		case !valid:
			list.Bad = append(list.Bad, BadRow{r.line, fmt.Sprintf("%.60q is not a user id", value)})
		case seen[user]:
			list.Duplicates++
		default:
			seen[user], list.Users = true, append(list.Users, Entry{r.line, user})
		}
	}
	return list
}

func parseID(cell string) (user id.User, valid bool) {
	valid = len(cell) >= 32 && user.UnmarshalText([]byte(cell)) == nil && !user.IsZero()
	return user, valid
}
