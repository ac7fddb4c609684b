package importer

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"pin.internal/identity/internal/platform/table"
	"pin.internal/identity/internal/transfer/importfile"
	"pin.internal/identity/internal/transfer/portable"
)

const (
	shownRows = 20
	// maxRemarks bounds the different reasons that are counted, since a reason may quote a field's name.
	maxRemarks = 50
)

// Tally counts an import's rows, and writes those that are left out to a CSV file. It makes the file only if there is one.
type Tally struct {
	Rows, Imported, AlreadyImported, PassedOver, LeftOut int

	remarks map[string]int
	shown   []string
	path    string
	file    *os.File
}

// NewTally takes the path of the result file.
func NewTally(path string) *Tally { return &Tally{path: path, remarks: map[string]int{}} }

// Add counts one row.
func (t *Tally) Add(row importfile.Row, result portable.Result) error {
	switch t.Rows++; result.Outcome {
	case portable.Imported:
		t.Imported++
		for _, note := range row.Notes {
			t.remark("note: " + note)
		}
	case portable.AlreadyImported:
		t.AlreadyImported++
	case passedOver:
		t.PassedOver++
		t.remark("passed over: " + result.Detail)
	case leftOut, portable.Invalid, portable.IDTaken, portable.PhoneTaken:
		return t.leaveOut(row, result)
	default:
		return fmt.Errorf("the service answered %q, which this release does not know", result.Outcome)
	}
	return nil
}

func (t *Tally) remark(text string) {
	if t.remarks[text] > 0 || len(t.remarks) < maxRemarks {
		t.remarks[text]++
	}
}

func (t *Tally) leaveOut(row importfile.Row, result portable.Result) (err error) {
	t.remark("left out: " + result.Detail)
	if t.LeftOut++; t.LeftOut <= shownRows {
		t.shown = append(t.shown, fmt.Sprintf("%s, line %d: %s", filepath.Base(row.File), row.Line, result.Detail))
	}
	var records [][]string
	if t.file == nil {
		records = [][]string{{"file", "line", "user", "result", "detail"}}
		if t.file, err = os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err != nil {
			return err
		}
	}
	return csv.NewWriter(t.file).WriteAll(append(records, []string{
		table.CSVCell(row.File), strconv.Itoa(row.Line), table.CSVCell(row.Name), string(result.Outcome), table.CSVCell(result.Detail),
	}))
}

// Close finishes the result file.
func (t *Tally) Close() error {
	if t.file == nil {
		return nil
	}
	return t.file.Close()
}

// Print says what was read, and what became or will become of it.
func (t *Tally) Print(out io.Writer, dryRun bool) {
	imported := map[bool]string{true: "To import", false: "Imported"}[dryRun]
	fmt.Fprintf(out, "Rows read: %d. %s: %d. Imported before: %d. Passed over: %d. Left out: %d.\n",
		t.Rows, imported, t.Imported, t.AlreadyImported, t.PassedOver, t.LeftOut)
	for _, remark := range slices.Sorted(maps.Keys(t.remarks)) {
		fmt.Fprintf(out, "%8d  %s\n", t.remarks[remark], table.Printable(remark))
	}
	for _, line := range t.shown {
		fmt.Fprintln(out, table.Printable(line))
	}
	if t.LeftOut > 0 {
		fmt.Fprintf(out, "Every row that is left out is in %s.\n", t.path)
	}
}

// Err is nil if no row was left out.
func (t *Tally) Err() error {
	if t.LeftOut == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d rows cannot be imported", t.LeftOut, t.Rows)
}
