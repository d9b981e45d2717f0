package rows

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	maxWorkbookBytes = 256 << 20 // once unzipped
	// maxSheetCells counts empty cells too. They take no room in the file, but do in a table.
	maxSheetCells = 20_000_000
)

func damaged(cause any) error {
	return fmt.Errorf("the workbook is damaged or incomplete (%.200v): save it again, or save the sheet as CSV", cause)
}

// readWorkbook reads one sheet of an .xlsx file, with its cells as a spreadsheet displays them.
func (t *Table) readWorkbook(data []byte, options Options) error {
	if options.Delimiter != 0 {
		return errors.New("this is a workbook, which has no use for --delimiter")
	}
	records, err := t.workbookRecords(data, options.Sheet)
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return fmt.Errorf("the sheet %q is empty: name another with --sheet", t.Sheet)
	}
	if err := t.readRecords(records, options); err != nil {
		return fmt.Errorf("sheet %q: %w", t.Sheet, err)
	}
	return nil
}

// workbookRecords sets t.Sheet and reads that sheet.
func (t *Table) workbookRecords(data []byte, sheet string) (records []record, err error) {
	// excelize trusts parts of a file, and can panic on one that is malformed.
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(cause)
		}
	}()
	if err := checkArchive(data); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		UnzipSizeLimit:    maxWorkbookBytes,
		UnzipXMLSizeLimit: maxWorkbookBytes, // so that nothing goes to temporary files
		// The default date format follows each reader's locale, so the file does not say how it looks.
		ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, damaged(err)
	}
	defer book.Close()

	t.Sheet, err = chooseSheet(book, sheet)
	if err != nil {
		return nil, err
	}
	stored, err := readStoredSheet(book, t.Sheet)
	if err != nil {
		return nil, damaged(err)
	}
	if err := t.checkStoredCells(stored); err != nil {
		return nil, err
	}
	records, err = displayedRecords(book, t.Sheet)
	if err != nil {
		return nil, err
	}
	for _, merged := range stored.Merged {
		fillDown(records, merged.Range)
	}
	return records, nil
}

// chooseSheet finds a sheet by its name in any case, or else the first whose tab a user sees.
func chooseSheet(book *excelize.File, name string) (string, error) {
	sheets := book.GetSheetList()
	if len(sheets) == 0 {
		return "", damaged("it has no sheets")
	}
	for _, sheet := range sheets {
		visible, err := book.GetSheetVisible(sheet)
		if err != nil {
			return "", damaged(err)
		}
		isDefault := name == "" && visible
		if isDefault || strings.EqualFold(sheet, name) {
			return sheet, nil
		}
	}
	if name == "" {
		return "", fmt.Errorf("no sheet is visible: give --sheet one of %.40q", sheets)
	}
	return "", fmt.Errorf("there is no sheet %q; the sheets are %.40q", name, sheets)
}

// checkStoredCells refuses a formula that would be read as an empty cell, and notes the first of each other doubt.
func (t *Table) checkStoredCells(sheet *storedSheet) error {
	const remedy = "open the workbook in a spreadsheet program, recalculate it and save it"
	cells := sheet.Cells
	if at := slices.IndexFunc(cells, storedCell.lacksResult); at >= 0 {
		return fmt.Errorf("sheet %q: the cell %.12s has a formula with no stored value: %s", t.Sheet, cells[at].Name, remedy)
	}
	if at := slices.IndexFunc(cells, storedCell.hasZeroResult); at >= 0 && sheet.uncalculated {
		t.note("the cell %.12s has a formula whose value may never have been calculated, and is read as 0: %s",
			cells[at].Name, remedy)
	}
	if at := slices.IndexFunc(cells, storedCell.holdsError); at >= 0 {
		t.note("the cell %.12s holds the error %.20s, which its job gets as text", cells[at].Name, *cells[at].Value)
	}
	return nil
}

// displayedRecords gives the rows that are not blank, all of one width. A record's line is its row's number.
func displayedRecords(book *excelize.File, sheet string) ([]record, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, damaged(err)
	}
	defer rows.Close()

	var records []record
	width := 0
	for line := 1; rows.Next(); line++ {
		if line > excelize.TotalRows {
			return nil, damaged(excelize.ErrMaxRows)
		}
		hidden := rows.GetRowOpts().Hidden
		cells, err := rows.Columns()
		if err != nil {
			return nil, damaged(err)
		}
		r := record{line: line, cells: cells, hidden: hidden}
		if r.filled() == 0 {
			continue
		}
		records = append(records, r)
		width = max(width, len(cells))
		if len(records)*width > maxSheetCells {
			return nil, fmt.Errorf("the sheet %q spans more than %d million cells, in %d columns: "+
				"delete the columns that the jobs do not need", sheet, maxSheetCells/1_000_000, width)
		}
	}
	if err := rows.Error(); err != nil {
		return nil, damaged(err)
	}
	// A workbook leaves out the empty cells at the end of a row.
	for i, r := range records {
		records[i].cells = append(r.cells, make([]string, width-len(r.cells))...)
	}
	return records, nil
}

// fillDown gives every row of a merged range, such as "A2:A5", the value that is stored only in its first.
func fillDown(records []record, merged string) {
	first, last, _ := strings.Cut(merged, ":")
	column, top, firstErr := excelize.CellNameToCoordinates(first)
	_, bottom, lastErr := excelize.CellNameToCoordinates(last)
	if firstErr != nil || lastErr != nil {
		return // a range of one cell, or none
	}
	at, found := slices.BinarySearchFunc(records, top, func(r record, line int) int { return r.line - line })
	if !found || column > len(records[at].cells) {
		return // the merged cell is empty
	}
	for _, r := range records[at+1:] {
		if r.line > bottom {
			break
		}
		r.cells[column-1] = records[at].cells[column-1]
	}
}
