package rows

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// indexColumn names a first column that has values but no name, as pandas and R write it.
const indexColumn = "index"

var (
	// Excel reads and writes a first line that names the delimiter.
	delimiterLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t]*\n`)
	errEmpty      = errors.New("the file is empty")
)

func (t *Table) readDelimited(text string, options Options) error {
	delimiter := options.Delimiter
	if named := delimiterLine.FindStringSubmatch(text); named != nil {
		delimiter = []rune(named[1])[0]
		text = text[len(named[0])-1:] // the line break stays, so that lines keep their numbers
	}
	if delimiter == 0 {
		chosen, err := t.chooseDelimiter(text, options)
		if err != nil {
			return err
		}
		delimiter = chosen
	}
	records, err := dialectOf(text, delimiter, options).allRecords(text)
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return errEmpty
	}
	return t.readRecords(records, options)
}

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
	if options.HeaderLine == 0 && findNeeded([]record{header}, options.Needed) < 0 {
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

// nameColumns sets the table's columns. It returns a name for each cell of the header, empty where there is none.
func (t *Table) nameColumns(header record, body []record) ([]string, error) {
	names := make([]string, len(header.cells))
	for i, cell := range header.cells {
		names[i] = strings.TrimSpace(cell)
	}
	firstHasValues := slices.ContainsFunc(body, func(r record) bool { return !blank(r.cells[0]) })
	if names[0] == "" && firstHasValues {
		if slices.Contains(names, indexColumn) {
			return nil, fmt.Errorf("the first column has no name on line %d, and another is already called %s: name it, or in pandas save with index=False", header.line, indexColumn)
		}
		names[0] = indexColumn
	}
	for _, name := range names {
		if name == "" {
			continue
		}
		if slices.Contains(t.Columns, name) {
			return nil, fmt.Errorf("the header on line %d has the column %q twice: rename one, or give --header-line or --no-header if that is not the header", header.line, name)
		}
		t.Columns = append(t.Columns, name)
	}
	return names, nil
}

// findHeader passes over titles. Where it could be passing over the header itself, it refuses to guess.
func findHeader(records []record, options Options) (int, error) {
	if options.HeaderLine != 0 {
		if at := slices.IndexFunc(records, func(r record) bool { return r.line == options.HeaderLine }); at >= 0 {
			return at, nil
		}
		return 0, fmt.Errorf("no row starts on line %d, so that cannot be the header", options.HeaderLine)
	}
	sample := records[:min(len(records), sampleRecords)]
	if at := findNeeded(sample, options.Needed); at >= 0 {
		return at, nil
	}
	width, _ := usualWidth(sample)
	fullest := slices.MaxFunc(sample, func(a, b record) int { return a.filled() - b.filled() }).filled()
	at := 0
	for ; width > 1 && fullest > 1 && at+1 < len(sample); at++ {
		r := sample[at]
		title, setApart := strings.TrimSpace(r.cells[0]), sample[at+1].line > r.line+1
		switch {
		case strings.HasPrefix(title, "#") && r.filled() < fullest:
		case r.looksLikeComment() && r.filled() > width:
		case setApart && r.filled() < fullest && (at > 0 || title != ""):
		case r.filled() > 1 || title == "":
			return at, nil
		case !strings.Contains(title, " "):
			return 0, fmt.Errorf("line %d has one cell and the rows below have %d, so it may be a title or the header: "+
				"give --header-line, and --delimiter if the cells are cut in the wrong place", r.line, width)
		}
	}
	return at, nil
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
		case blank(cell):
		case i < len(names):
			return fmt.Errorf("line %d has %.40q in column %d, which %s does not name: name it, or give --header-line", r.line, cell, i+1, source)
		default:
			return fmt.Errorf("line %d has %d cells but %s has %d: put quotes around a cell that holds the delimiter, or give --delimiter", r.line, len(r.cells), source, len(names))
		}
	}
	if len(members) < len(t.Columns) {
		return fmt.Errorf("line %d has only %d of the %d columns: fill it out with empty cells, or remove it if it is not a row", r.line, len(members), len(t.Columns))
	}
	row.Payload = "{" + strings.Join(members, ",") + "}"
	t.Rows = append(t.Rows, row)
	return nil
}
