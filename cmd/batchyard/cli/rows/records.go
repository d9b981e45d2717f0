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

func (r record) filled() (n int) {
	for _, cell := range r.cells {
		if !blank(cell) {
			n++
		}
	}
	return n
}

// has reports whether the record could be a header with all these columns.
func (r record) has(columns []string) bool {
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(column string) bool {
		return !slices.ContainsFunc(r.cells, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), column) })
	})
}

// findNeeded gives the position of the first record that could be a header with these columns, or -1.
func findNeeded(records []record, columns []string) int {
	if at := slices.IndexFunc(records, func(r record) bool { return r.has(columns) }); at >= 0 {
		return at
	}
	// The index column may have no name in the file.
	named := slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return strings.EqualFold(column, indexColumn) })
	return slices.IndexFunc(records, func(r record) bool { return r.has(named) })
}

// A dialect is how a file separates its cells.
type dialect struct {
	delimiter rune
	spaced    bool // a space follows each delimiter, as people type it
}

func (d dialect) reader(text string) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = d.delimiter, -1, d.spaced
	return reader
}

// records reads up to limit records. With an error come those before it.
func (d dialect) records(text string, limit int) (records []record, err error) {
	reader := d.reader(text)
	for len(records) < limit {
		start := reader.InputOffset()
		cells, err := reader.Read()
		bareQuote := errors.Is(err, csv.ErrBareQuote)
		var line int
		switch broken, _ := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return records, nil
		case bareQuote:
			// An inch mark is plain text. Only this record is read loosely, or an unclosed quote could swallow the file.
			loose := d.reader(text[start:reader.InputOffset()])
			loose.LazyQuotes, line = true, broken.StartLine
			if cells, err = loose.Read(); err != nil {
				return records, err
			}
		case broken != nil:
			return records, fmt.Errorf(`line %d has a quoted cell that does not end properly: close it, and write a quote inside it as ""`, broken.StartLine)
		case err != nil:
			return records, fmt.Errorf("%q cannot be the delimiter", d.delimiter)
		default:
			line, _ = reader.FieldPos(0)
		}
		r := record{line: line, cells: cells, bareQuote: bareQuote}
		if r.filled() > 0 {
			records = append(records, r)
		}
	}
	return records, nil
}

// usualWidth gives the commonest number of cells, and how many records have it.
func usualWidth(records []record) (width, count int) {
	counts := map[int]int{}
	for _, r := range records {
		n := len(r.cells)
		if counts[n]++; counts[n] > count || counts[n] == count && n > width {
			width, count = n, counts[n]
		}
	}
	return width, count
}

func (d dialect) allRecords(text string) ([]record, error) { return d.records(text, math.MaxInt) }
