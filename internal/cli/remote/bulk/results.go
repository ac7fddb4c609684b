package bulk

import (
	"bytes"
	"encoding/csv"
	"errors"
	"os"
	"strconv"
	"sync"

	"github.com/google/renameio/v2"

	"pin.internal/identity/internal/platform/id"
	"pin.internal/identity/internal/platform/table"
)

// Outcome is what became of one row.
type Outcome string

// The outcomes, besides each action's Done.
const (
	UnknownUser Outcome = "unknown-user"
	BadRow      Outcome = "bad-row"
	Failed      Outcome = "failed"
)

// Result is one row of the results file.
type Result struct {
	Line     int
	User     id.User
	Outcome  Outcome
	Sessions int
	Detail   string
}

var resultsHeader = []string{"line", "userId", "result", "revokedSessions", "detail"}

func (r Result) cells() []string {
	user := ""
	if !r.User.IsZero() {
		user = r.User.String()
	}
	return []string{strconv.Itoa(r.Line), user, string(r.Outcome), strconv.Itoa(r.Sessions), table.CSVCell(r.Detail)}
}

// ReadDone returns the users that an earlier part of a run finished. Rows
// that it cannot read are simply done again, under the same key.
func ReadDone(path string, action Action) ([]Result, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var done []Result
	rows := csv.NewReader(bytes.NewReader(text))
	for cells, err := rows.Read(); err == nil && len(cells) == len(resultsHeader); cells, err = rows.Read() {
		line, lineErr := strconv.Atoi(cells[0])
		sessions, countErr := strconv.Atoi(cells[3])
		result := Result{Line: line, Outcome: Outcome(cells[2]), Sessions: sessions, Detail: cells[4]}
		if errors.Join(lineErr, countErr, result.User.UnmarshalText([]byte(cells[1]))) == nil && result.Outcome == action.Done {
			done = append(done, result)
		}
	}
	return done, nil
}

// Results writes each result to a CSV file as it comes.
type Results struct {
	mu   sync.Mutex
	file *os.File
	all  []Result
}

// CreateResults starts the file anew with the results that are known already.
func CreateResults(path string, known []Result) (*Results, error) {
	rows := [][]string{resultsHeader}
	for _, result := range known {
		rows = append(rows, result.cells())
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return nil, err
	}
	if err := renameio.WriteFile(path, text.Bytes(), 0o600); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	return &Results{file: file, all: known}, err
}

// Add records a result, and returns how many there are.
func (r *Results) Add(result Result) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all = append(r.all, result)
	return len(r.all), csv.NewWriter(r.file).WriteAll([][]string{result.cells()})
}

// Close returns every result.
func (r *Results) Close() ([]Result, error) { return r.all, r.file.Close() }
