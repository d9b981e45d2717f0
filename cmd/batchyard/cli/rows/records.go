package rows

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// sampleRecords is how much of a file decides its delimiter and header.
const sampleRecords = 200

// A record is a line of cells, not all of them blank.
type record struct {
	line      int
	cells     []string
	bareQuote bool // a cell that is not quoted holds a quote
	hidden    bool // in a workbook
}

func blank(cell string) bool { return strings.TrimSpace(cell) == "" }

// filled counts the cells that are not blank.
func (r record) filled() int {
	n := 0
	for _, cell := range r.cells {
		if !blank(cell) {
			n++
		}
	}
	return n
}

// has reports whether the record could be a header with all these columns.
func (r record) has(columns []string) bool {
	for _, column := range columns {
		namesColumn := func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), column) }
		if !slices.ContainsFunc(r.cells, namesColumn) {
			return false
		}
	}
	return len(columns) > 0
}

// findNeeded gives the position of the first record that could be a header with these columns, or -1.
func findNeeded(records []record, columns []string) int {
	if at := slices.IndexFunc(records, func(r record) bool { return r.has(columns) }); at >= 0 {
		return at
	}
	// The index column may have no name in the file.
	isIndex := func(column string) bool { return strings.EqualFold(column, indexColumn) }
	named := slices.DeleteFunc(slices.Clone(columns), isIndex)
	return slices.IndexFunc(records, func(r record) bool { return r.has(named) })
}

// A dialect is how a file separates its cells.
type dialect struct {
	delimiter rune
	spaced    bool // a space follows each delimiter, as people type it
}

func (d dialect) reader(text string) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = d.delimiter
	reader.FieldsPerRecord = -1 // any number
	reader.TrimLeadingSpace = d.spaced
	return reader
}

// records reads up to limit records. With an error come those before it.
func (d dialect) records(text string, limit int) ([]record, error) {
	var records []record
	reader := d.reader(text)
	for len(records) < limit {
		r, err := d.readRecord(reader, text)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return records, err
		}
		if r.filled() > 0 {
			records = append(records, r)
		}
	}
	return records, nil
}

func (d dialect) allRecords(text string) ([]record, error) { return d.records(text, math.MaxInt) }

// readRecord reads the next record from a reader of text. At the end it returns io.EOF.
func (d dialect) readRecord(reader *csv.Reader, text string) (record, error) {
	start := reader.InputOffset()
	cells, err := reader.Read()
	broken, isBroken := errors.AsType[*csv.ParseError](err)
	switch {
	case errors.Is(err, io.EOF):
		return record{}, err
	case errors.Is(err, csv.ErrBareQuote):
		// An inch mark is plain text. Only this record is read loosely, or an unclosed quote could swallow the file.
		loose := d.reader(text[start:reader.InputOffset()])
		loose.LazyQuotes = true
		cells, err = loose.Read()
		return record{line: broken.StartLine, cells: cells, bareQuote: true}, err
	case isBroken:
		return record{}, fmt.Errorf("line %d has a quoted cell that does not end properly: "+
			`close it, and write a quote inside it as ""`, broken.StartLine)
	case err != nil:
		return record{}, fmt.Errorf("%q cannot be the delimiter", d.delimiter)
	}
	line, _ := reader.FieldPos(0)
	return record{line: line, cells: cells}, nil
}

// usualWidth gives the commonest number of cells, and how many records have it. In a tie the greater number wins.
func usualWidth(records []record) (width, count int) {
	counts := map[int]int{}
	for _, r := range records {
		n := len(r.cells)
		counts[n]++
		winsTie := counts[n] == count && n > width
		if counts[n] > count || winsTie {
			width = n
			count = counts[n]
		}
	}
	return width, count
}
