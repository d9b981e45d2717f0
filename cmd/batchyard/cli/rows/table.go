package rows

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// readRecords makes rows of the records of a text or a sheet, of which there is at least one.
func (t *Table) readRecords(records []record, options Options) error {
	if options.NoHeader {
		return t.readWithoutHeader(records)
	}
	at, err := findHeader(records, options)
	if err != nil {
		return err
	}
	header := records[at]
	if at > 0 && options.HeaderLine == 0 {
		t.note("the header is taken to be line %d, and what is above it is skipped", header.line)
	}
	var body []record
	for _, r := range records[at+1:] {
		if len(header.cells) > 1 && slices.Equal(r.cells, header.cells) {
			t.note("line %d repeats the header, and is skipped", r.line)
		} else {
			body = append(body, r)
		}
	}
	names, err := t.nameColumns(header, body)
	if err != nil {
		return err
	}
	isGuess := options.HeaderLine == 0 && findNeeded([]record{header}, options.Needed) < 0
	if isGuess {
		if err := t.checkGuessedHeader(header, body); err != nil {
			return err
		}
	}
	if len(body) == 0 {
		return fmt.Errorf("there are no rows below the header on line %d: give --no-header if that line is a row", header.line)
	}
	return t.addRows(names, fmt.Sprintf("the header on line %d", header.line), body)
}

func (t *Table) readWithoutHeader(records []record) error {
	for i := range records[0].cells {
		t.Columns = append(t.Columns, strconv.Itoa(i+1))
	}
	return t.addRows(t.Columns, fmt.Sprintf("the first row, on line %d,", records[0].line), records)
}

// addRows makes a row of each record. For messages, source says where the names come from.
func (t *Table) addRows(names []string, source string, records []record) error {
	for _, r := range records {
		if err := t.addRow(names, source, r); err != nil {
			return err
		}
	}
	t.noteDoubtfulRows(records)
	return nil
}

func (t *Table) addRow(names []string, source string, r record) error {
	row := Row{Line: r.line, Cells: make(map[string]string, len(t.Columns))}
	var members []string
	for i, cell := range r.cells {
		switch {
		case i < len(names) && names[i] != "":
			row.Cells[names[i]] = cell
			members = append(members, jsonString(names[i])+":"+jsonString(cell))
		case blank(cell): // under no name, and nothing is lost
		case i < len(names):
			return fmt.Errorf("line %d has %.40q in column %d, which %s does not name: name it, or give --header-line",
				r.line, cell, i+1, source)
		default:
			return fmt.Errorf("line %d has %d cells but %s has %d: "+
				"put quotes around a cell that holds the delimiter, or give --delimiter",
				r.line, len(r.cells), source, len(names))
		}
	}
	if len(members) < len(t.Columns) {
		return fmt.Errorf("line %d has only %d of the %d columns: "+
			"fill it out with empty cells, or remove it if it is not a row", r.line, len(members), len(t.Columns))
	}
	row.Payload = "{" + strings.Join(members, ",") + "}"
	t.Rows = append(t.Rows, row)
	return nil
}
