package rows

import (
	"fmt"
	"slices"
	"strings"
)

// indexColumn names a first column that has values but no name, as pandas and R write it.
const indexColumn = "index"

// nameColumns sets the table's columns. It returns a name for each cell of the header, empty where there is none.
func (t *Table) nameColumns(header record, body []record) ([]string, error) {
	names := make([]string, len(header.cells))
	for i, cell := range header.cells {
		names[i] = strings.TrimSpace(cell)
	}
	firstHasValues := slices.ContainsFunc(body, func(r record) bool { return !blank(r.cells[0]) })
	if names[0] == "" && firstHasValues {
		if slices.Contains(names, indexColumn) {
			return nil, fmt.Errorf("the first column has no name on line %d, and another is already called %s: "+
				"name it, or in pandas save with index=False",
				header.line, indexColumn)
		}
		names[0] = indexColumn
	}
	for _, name := range names {
		if name == "" {
			continue
		}
		if slices.Contains(t.Columns, name) {
			return nil, fmt.Errorf("the header on line %d has the column %q twice: "+
				"rename one, or give --header-line or --no-header if that is not the header", header.line, name)
		}
		t.Columns = append(t.Columns, name)
	}
	return names, nil
}

// findHeader gives the position of the header: on the line that the options name, or else the first record with
// the columns that the template uses, or else the first that is no title.
func findHeader(records []record, options Options) (int, error) {
	if options.HeaderLine != 0 {
		at := slices.IndexFunc(records, func(r record) bool { return r.line == options.HeaderLine })
		if at < 0 {
			return 0, fmt.Errorf("no row starts on line %d, so that cannot be the header", options.HeaderLine)
		}
		return at, nil
	}
	sample := records[:min(len(records), sampleRecords)]
	if at := findNeeded(sample, options.Needed); at >= 0 {
		return at, nil
	}
	return skipTitles(sample)
}

// skipTitles gives the position of the first record that is not a title or a comment above the table.
// Where it could be passing over the header itself, it refuses to guess.
func skipTitles(sample []record) (int, error) {
	width, _ := usualWidth(sample)
	mostFilled := 0
	for _, r := range sample {
		mostFilled = max(mostFilled, r.filled())
	}
	if width <= 1 || mostFilled <= 1 {
		return 0, nil // with one column, nothing tells a title from the header
	}
	last := len(sample) - 1
	for at, r := range sample[:last] {
		firstCell := strings.TrimSpace(r.cells[0])
		hasGaps := r.filled() < mostFilled
		shortComment := strings.HasPrefix(firstCell, "#") && hasGaps
		longComment := r.looksLikeComment() && r.filled() > width // its text holds the delimiter
		blankLineFollows := sample[at+1].line > r.line+1
		// A first line whose first cell is empty is taken for a header above an index column.
		setApart := blankLineFollows && hasGaps && (at > 0 || firstCell != "")
		if shortComment || longComment || setApart {
			continue
		}
		if r.filled() > 1 || firstCell == "" {
			return at, nil
		}
		// A lone cell of several words is a title, but one word may as well name a column.
		if !strings.Contains(firstCell, " ") {
			return 0, fmt.Errorf("line %d has one cell and the rows below have %d, so it may be a title or the header: "+
				"give --header-line, and --delimiter if the cells are cut in the wrong place", r.line, width)
		}
	}
	return last, nil
}
