// Package table prints rows as they come: as a table for people, or as JSON or CSV for programs.
package table

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Format is how rows are printed.
type Format string

// The formats.
const (
	Table Format = "table"
	CSV   Format = "csv"
	// JSON is one array.
	JSON Format = "json"
	// JSONLines is one object to a line, for output that does not end.
	JSONLines Format = "jsonl"
)

// Column is one field of a row.
type Column[Row any] struct {
	// Name heads the column in CSV, and Title in a table. A column without one of them is left out there.
	Name, Title string
	Cell        func(Row) string
}

// Printer prints rows a page at a time.
type Printer[Row any] struct {
	Out     io.Writer
	Format  Format
	Columns []Column[Row]

	rows   int
	begun  bool
	widths []int
}

// Page prints some rows.
func (p *Printer[Row]) Page(rows []Row) error {
	defer func() { p.rows += len(rows) }()
	switch p.Format {
	case JSON, JSONLines:
		return p.json(rows)
	case CSV:
		return csv.NewWriter(p.Out).WriteAll(p.cells(rows, func(c Column[Row]) string { return c.Name }, CSVCell))
	case Table:
	}
	if len(rows) == 0 {
		return nil
	}
	return p.table(p.cells(rows, func(c Column[Row]) string { return c.Title }, Printable))
}

// End finishes the output.
func (p *Printer[Row]) End() (err error) {
	switch {
	case p.Format == JSON && p.rows == 0:
		_, err = fmt.Fprintln(p.Out, "[]")
	case p.Format == JSON:
		_, err = fmt.Fprintln(p.Out, "\n]")
	case p.Format == Table && p.rows == 0:
		_, err = fmt.Fprintln(p.Out, "None.")
	}
	return err
}

func (p *Printer[Row]) json(rows []Row) error {
	for i, row := range rows {
		encoded, err := json.Marshal(row)
		layout := ",\n%s"
		if p.Format == JSONLines {
			layout = "%s\n"
		} else if p.rows+i == 0 {
			layout = "[\n%s"
		}
		if _, writeErr := fmt.Fprintf(p.Out, layout, encoded); err != nil || writeErr != nil {
			return errors.Join(err, writeErr)
		}
	}
	return nil
}

// cells returns the rows as text, the first time under their header.
func (p *Printer[Row]) cells(rows []Row, heading func(Column[Row]) string, defuse func(string) string) [][]string {
	lines := make([][]string, 1+len(rows))
	for _, column := range p.Columns {
		if heading(column) == "" {
			continue
		}
		lines[0] = append(lines[0], heading(column))
		for i, row := range rows {
			lines[1+i] = append(lines[1+i], defuse(column.Cell(row)))
		}
	}
	if p.begun {
		return lines[1:]
	}
	p.begun, p.widths = true, make([]int, len(lines[0]))
	return lines
}

// table remembers its widths, which text/tabwriter would forget between pages.
func (p *Printer[Row]) table(lines [][]string) error {
	for _, line := range lines {
		for i, cell := range line {
			p.widths[i] = max(p.widths[i], utf8.RuneCountInString(cell))
		}
	}
	var text strings.Builder
	for _, line := range lines {
		var padded strings.Builder
		for i, cell := range line {
			fmt.Fprintf(&padded, "%-*s  ", p.widths[i], cell)
		}
		text.WriteString(strings.TrimRight(padded.String(), " ") + "\n")
	}
	_, err := io.WriteString(p.Out, text.String())
	return err
}
