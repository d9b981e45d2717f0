package rows

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// Excel reads and writes a first line that names the delimiter.
	delimiterLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t]*\n`)
	totalCell     = regexp.MustCompile(`(?i)^\s*(grand |sub)?(totals?|sum):?\s*$`)
	plainNumber   = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

func (t *Table) readDelimited(text string, options Options) error {
	if named := delimiterLine.FindStringSubmatch(text); named != nil {
		options.Delimiter, text = []rune(named[1])[0], text[len(named[0])-1:]
	}
	records, err := guessDialect(text, options).allRecords(text)
	if err != nil {
		return err
	}
	at, err := findHeader(records, options)
	if err != nil {
		return err
	}
	header := records[at]
	if at > 0 && options.HeaderLine == 0 {
		t.note("the header is taken to be line %d, and what is above it is skipped", header.line)
	}
	names := make([]string, len(header.cells))
	for i, cell := range header.cells {
		if names[i] = strings.TrimSpace(cell); names[i] == "" {
			continue
		}
		if slices.Contains(t.Columns, names[i]) {
			return fmt.Errorf("the header on line %d has the column %q twice: rename one, or give --header-line if that is not the header", header.line, names[i])
		}
		t.Columns = append(t.Columns, names[i])
	}
	if options.HeaderLine == 0 && !header.has(options.Needed) && slices.ContainsFunc(t.Columns, plainNumber.MatchString) {
		return fmt.Errorf("line %d has numbers, so it does not look like a header: add a line of column names, or give --header-line %[1]d", header.line)
	}
	body := records[at+1:]
	for _, r := range body {
		if len(names) > 1 && slices.Equal(r.cells, header.cells) {
			t.note("line %d repeats the header, and is skipped", r.line)
		} else if err := t.addRow(names, header.line, r); err != nil {
			return err
		}
	}
	if len(body) > 1 {
		t.noteFooter(body[len(body)-1], body[len(body)-2])
	}
	return nil
}

// findHeader passes over titles. Where it could be passing over the header itself, it refuses to guess.
func findHeader(records []record, options Options) (int, error) {
	if len(records) == 0 {
		return 0, errors.New("the file is empty")
	}
	if options.HeaderLine != 0 {
		if at := slices.IndexFunc(records, func(r record) bool { return r.line == options.HeaderLine }); at >= 0 {
			return at, nil
		}
		return 0, fmt.Errorf("no row starts on line %d, so that cannot be the header", options.HeaderLine)
	}
	sample := records[:min(len(records), sampleRecords)]
	if at := slices.IndexFunc(sample, func(r record) bool { return r.has(options.Needed) }); at >= 0 {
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

func (t *Table) addRow(names []string, headerLine int, r record) error {
	row := Row{Line: r.line, Cells: make(map[string]string, len(t.Columns))}
	var members []string
	for i, cell := range r.cells {
		switch {
		case i < len(names) && names[i] != "":
			row.Cells[names[i]] = cell
			members = append(members, jsonString(names[i])+":"+jsonString(cell))
		case blank(cell):
		case i < len(names):
			return fmt.Errorf("line %d has %.40q in column %d, which the header on line %d does not name: name it, or give --header-line", r.line, cell, i+1, headerLine)
		default:
			return fmt.Errorf("line %d has %d cells but the header on line %d has %d: put quotes around a cell that holds the delimiter", r.line, len(r.cells), headerLine, len(names))
		}
	}
	if len(members) < len(t.Columns) {
		return fmt.Errorf("line %d has only %d of the header's %d columns: fill it out with empty cells, or remove it if it is not a row", r.line, len(members), len(t.Columns))
	}
	row.Payload = "{" + strings.Join(members, ",") + "}"
	t.Rows = append(t.Rows, row)
	return nil
}

// noteFooter only warns, since no row may be dropped on a guess.
func (t *Table) noteFooter(last, before record) {
	if totalCell.MatchString(last.cells[0]) || last.filled() == 1 && before.filled() > 1 && last.line > before.line+1 {
		t.note("line %d looks like a total or a footnote, but becomes a job like any other row", last.line)
	}
}
