package usersfile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	zipSignature = "PK\x03\x04"
	// mostColumns bounds what a sheet of far-flung cells costs.
	mostColumns = 256
)

// exactNumber is how some programs store a whole number. Unlike what Excel shows, it has every digit.
var exactNumber = regexp.MustCompile(`^\d\.\d+E\d+$`)

var serial = regexp.MustCompile(`^\d{5}(\.\d+)?$`)

// workbookRows reads the sheet that is named, or else the only one with users.
func workbookRows(content []byte, wanted string) (_ []row, from1904 bool, _ error) {
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: MaxSize, UnzipXMLSizeLimit: MaxSize})
	if err != nil {
		return nil, false, fmt.Errorf("not an .xlsx workbook of at most 32 MiB unpacked: %w", err)
	}
	defer book.Close()
	var (
		names  []string
		chosen []row
		room   = maxCells
	)
	for _, name := range book.GetSheetList() {
		if wanted != "" && !strings.EqualFold(name, wanted) {
			continue
		}
		rows, err := sheetRows(book, name, &room)
		if err != nil {
			return nil, false, fmt.Errorf("sheet %q: %w", name, err)
		}
		if slices.ContainsFunc(rows, row.hasUser) {
			names, chosen = append(names, name), rows
		}
	}
	switch {
	case len(names) > 1:
		return nil, false, fmt.Errorf("users are on the sheets %q: choose with --sheet", names)
	case len(names) == 0 && wanted != "":
		return nil, false, fmt.Errorf("--sheet %q does not name a sheet with users; the sheets are %q", wanted, book.GetSheetList())
	case len(names) == 0:
		return nil, false, ErrNoUsers
	}
	properties, err := book.GetWorkbookProps()
	return chosen, properties.Date1904 != nil && *properties.Date1904, err
}

// withSerials lets a reader of times take a workbook's own, which are counts of days and have no zone.
func withSerials(read func(string) (time.Time, error), from1904 bool) func(string) (time.Time, error) {
	if read == nil {
		return nil
	}
	return func(cell string) (time.Time, error) {
		if days, err := strconv.ParseFloat(cell, 64); err == nil && serial.MatchString(cell) {
			if t, err := excelize.ExcelDateToTime(days, from1904); err == nil {
				cell = t.Format(time.DateTime)
			}
		}
		return read(cell)
	}
}

// sheetRows counts its cells off room, which the sheets share.
func sheetRows(book *excelize.File, name string, room *int) (rows []row, _ error) {
	sheet, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	defer sheet.Close()
	for line := 1; sheet.Next(); line++ {
		hidden := sheet.GetRowOpts().Hidden
		cells, err := sheet.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if len(cells) > mostColumns {
			return nil, fmt.Errorf("row %d has more than %d columns", line, mostColumns)
		}
		if *room -= len(cells) + 1; *room < 0 {
			return nil, ErrTooManyCells
		}
		for i, cell := range cells {
			if number, err := strconv.ParseFloat(cell, 64); err == nil && exactNumber.MatchString(cell) {
				cells[i] = strconv.FormatFloat(number, 'f', -1, 64)
			}
		}
		if hidden && (row{cells: cells}).hasUser() {
			return nil, fmt.Errorf("row %d is hidden or filtered out, and may not be meant: show it or delete it", line)
		}
		rows = appendRow(rows, line, cells)
	}
	return rows, sheet.Error()
}
