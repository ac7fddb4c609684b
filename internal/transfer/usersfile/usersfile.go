// Package usersfile reads a list of users, by id or phone number: one to a line, or in one column of a CSV or .xlsx file.
package usersfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/phone"
)

// MaxSize is the most that a file may hold, unpacked.
const MaxSize = 32 << 20

// These bound the memory that a small file of many cells can take. The first is Excel's own.
const (
	maxRows  = 1 << 20
	maxCells = 4 << 20
	maxLine  = 1 << 20
)

var sqlDumpStart = regexp.MustCompile(
	`^PGDMP|(?m)^(-- PostgreSQL database dump|SET statement_timeout|COPY \S+ \(.*FROM stdin;|INSERT INTO )`)

// IsSQLDump tells from the start of a file that pg_dump or the like wrote it.
func IsSQLDump(head []byte) bool { return sqlDumpStart.Match(head[:min(len(head), 1024)]) }

var (
	// ErrTooLarge means that the file is over MaxSize.
	ErrTooLarge = errors.New("the file is larger than 32 MiB: split it")
	// ErrTooManyCells means that the file is small, but its table is not.
	ErrTooManyCells = errors.New("the file has over 1,048,576 rows, over 4,194,304 cells or a line of over 1 MiB: split it")
	// ErrSQLDump means that the file is no table.
	ErrSQLDump = errors.New("this is an SQL dump")
	// ErrNoUsers means that no cell names a user.
	ErrNoUsers = errors.New("the file holds no user ids or phone numbers: it must be text, CSV or .xlsx, with one of them to a row")
	// ErrNotUTF8 explains why a file's words cannot be read. Ids and numbers are the same in every encoding.
	ErrNotUTF8 = errors.New("the file is not UTF-8, so its words cannot be read: name its encoding, such as --encoding windows-1251")
)

// Options settle what a file leaves open.
type Options struct {
	// Column is a header, or a number from 1.
	Column   string
	Sheet    string
	Encoding string
	// Sessions says to read a column of sessions too, if there is one.
	Sessions bool
	// UndoSince, if set, reads the cells of the column with that name, if there is one.
	UndoSince func(cell string) (time.Time, error)
}

// Entry is the first row that names a user, by id or else by number, and perhaps one of their sessions.
type Entry struct {
	Line      int
	User      id.User
	Phone     phone.Number // as typed, since only the service knows its default country
	Session   id.Session
	UndoSince time.Time
}

// Who names the user, with a number masked.
func (e Entry) Who() string {
	if e.Phone != "" {
		return e.Phone.String()
	}
	return e.User.String()
}

// BadRow is a row that should have named a user.
type BadRow struct {
	Line   int
	Reason string
}

// List is what a file says.
type List struct {
	Entries    []Entry
	Bad        []BadRow
	Duplicates int
	// Column says where the users were found, and SessionColumn where their sessions were, if anywhere.
	Column, SessionColumn string
	TimeColumn            string
	// Skipped holds the rows that were taken for a title or header.
	Skipped []string
	// Garbled says that ErrNotUTF8 applies.
	Garbled bool
}

// Read parses a file.
func Read(file io.Reader, options Options) (List, error) {
	content, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return List{}, err
	}
	if len(content) > MaxSize {
		return List{}, ErrTooLarge
	}
	if IsSQLDump(content) {
		return List{}, fmt.Errorf("%w: load it into a database, and export the users' column from there as CSV", ErrSQLDump)
	}
	if bytes.HasPrefix(content, []byte(zipSignature)) {
		rows, from1904, err := workbookRows(content, options.Sheet)
		options.UndoSince = withSerials(options.UndoSince, from1904)
		return listOf(rows, err, options)
	}
	text, err := decode(content, options.Encoding)
	if err != nil {
		return List{}, err
	}
	rows, err := textRows(text)
	list, err := listOf(rows, err, options)
	if list.Garbled = isGarbled(text); list.Garbled && err != nil {
		err = errors.Join(err, ErrNotUTF8)
	}
	return list, err
}

func listOf(rows []row, unreadable error, options Options) (List, error) {
	if unreadable != nil {
		return List{}, unreadable
	}
	t := tableOf(rows)
	users, err := t.chooseColumn(options.Column)
	if err != nil {
		return List{}, err
	}
	list, sessions := List{Column: t.describe(users)}, noColumn
	if options.Sessions {
		sessions = t.sessionColumn(users)
	}
	if sessions != noColumn {
		list.SessionColumn = t.describe(sessions)
	}
	times, err := t.timeColumn(options.UndoSince != nil)
	if err != nil {
		return List{}, err
	}
	if times != noColumn {
		list.TimeColumn = t.describe(times)
	}
	for _, r := range t.preamble {
		list.Skipped = append(list.Skipped, shown(strings.Join(r.cells, ", ")))
	}
	for _, r := range t.rows {
		entry, err := r.entry(users, sessions)
		if entry.Line = r.line; err == nil && times != noColumn {
			entry.UndoSince, err = options.UndoSince(shown(r.cell(times)))
		}
		if err != nil {
			list.Bad = append(list.Bad, BadRow{r.line, err.Error()})
		} else {
			list.Entries = append(list.Entries, entry)
		}
	}
	list.Entries = Merge(list.Entries)
	list.Duplicates = len(t.rows) - len(list.Bad) - len(list.Entries)
	return list, nil
}

// Merge keeps the first of the entries that name the same, with the earliest of their times.
func Merge(entries []Entry) (merged []Entry) {
	places := map[Entry]int{}
	for _, e := range entries {
		subject := Entry{User: e.User, Session: e.Session}
		if e.User.IsZero() {
			subject.Phone = e.Phone
		}
		switch i, seen := places[subject]; {
		case !seen:
			places[subject], merged = len(merged), append(merged, e)
		case e.UndoSince.Before(merged[i].UndoSince):
			merged[i].UndoSince = e.UndoSince
		}
	}
	return merged
}

func (r row) entry(users, sessions int) (Entry, error) {
	if r.cell(users) == "" {
		return Entry{}, fmt.Errorf("column %d is empty", users+1)
	}
	entry, err := parseUser(r.cell(users))
	if err != nil || sessions == noColumn {
		return entry, err
	}
	session, valid := parseID(r.cell(sessions))
	if entry.Session = id.Session(session); !valid {
		return Entry{}, fmt.Errorf("%.60q in column %d is not a session's id", shown(r.cell(sessions)), sessions+1)
	}
	return entry, nil
}
