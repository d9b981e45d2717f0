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
	line  int
	cells []string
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
		var line int
		switch broken, _ := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return records, nil
		case errors.Is(err, csv.ErrBareQuote):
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
		if r := (record{line, cells}); r.filled() > 0 {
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

// guessDialect picks the delimiter that shows the needed columns, or else cuts the most records into equally many cells.
func guessDialect(text string, options Options) dialect {
	delimiters := []rune{',', '\t', ';', '|'}
	if options.Delimiter != 0 {
		delimiters = []rune{options.Delimiter}
	}
	best, bestScore := dialect{delimiter: delimiters[0]}, []int{0, 0, 0}
	for _, delimiter := range delimiters {
		d := dialect{delimiter: delimiter, spaced: delimiter != '\t'}
		sample, _ := d.records(text, sampleRecords) // a wrong guess may break quoting
		score := []int{0, 0, 0}
		if width, count := usualWidth(sample); width > 1 {
			score[1], score[2] = count, width
		}
		if at := slices.IndexFunc(sample, func(r record) bool { return r.has(options.Needed) }); at >= 0 {
			if score[0] = 1; len(sample[at].cells) == 1 {
				score[1], score[2] = 0, 0 // a lone column, whose cells may hold anything
			}
		}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore = d, score
		}
	}
	// Spaces are part of the cells, unless the header has them too.
	if best.spaced {
		sample, _ := dialect{delimiter: best.delimiter}.records(text, sampleRecords)
		at, err := findHeader(sample, options)
		best.spaced = err == nil && len(sample[at].cells) > 1 && strings.HasPrefix(sample[at].cells[1], " ")
	}
	return best
}

func (d dialect) allRecords(text string) ([]record, error) { return d.records(text, math.MaxInt) }
