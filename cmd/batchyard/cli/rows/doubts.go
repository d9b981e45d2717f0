package rows

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file finds lines that may not be what they are read as. None is
// dropped on a guess: it becomes a job with a note, or the file is refused.

var (
	totalCell   = regexp.MustCompile(`(?i)^\s*(grand |sub)?(totals?|sum):?\s*$`)
	plainNumber = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

func isNumber(cell string) bool { return plainNumber.MatchString(strings.TrimSpace(cell)) }

// looksLikeComment is false for a cell that is only "#", which is a common name for a column.
func (r record) looksLikeComment() bool {
	first := strings.TrimSpace(r.cells[0])
	return strings.HasPrefix(first, "#") && first != "#"
}

// checkGuessedHeader is for a header that neither a flag nor the template's columns confirm.
func (t *Table) checkGuessedHeader(header record, body []record) error {
	if slices.ContainsFunc(header.cells, isNumber) {
		return fmt.Errorf("line %d has numbers, so it does not look like a header: "+
			"give --no-header if it is a row, or --header-line %[1]d if it is the header", header.line)
	}
	// Some programs write their header after a #, so that alone does not make it a comment.
	commented := header.looksLikeComment() && len(body) > 0
	switch {
	case commented && startsWithLabels(body):
		return fmt.Errorf("line %d looks like a comment and line %d like the header: "+
			"give --header-line %[2]d, or --header-line %[1]d if that is the header", header.line, body[0].line)
	case commented && !slices.ContainsFunc(body[0].cells, isNumber):
		t.note("line %d starts with #, but is taken to be the header: give --header-line if it is a comment", header.line)
	case len(t.Columns) == 1, len(t.Columns) > 1 && looksLikeRows(header, body):
		t.note("line %d, %.40q, is taken to be the header and gets no job: "+
			"give --no-header if it is a row, or --header-line %[1]d if it is the header",
			header.line, strings.Join(t.Columns, ", "))
	}
	return nil
}

// looksLikeRows reports whether nothing sets the header apart. A header has no numbers, so one below it would.
func looksLikeRows(header record, body []record) bool {
	hasNumber := func(r record) bool { return slices.ContainsFunc(r.cells, isNumber) }
	return !slices.ContainsFunc(body, hasNumber) && !header.looksLikeComment()
}

// startsWithLabels reports whether the first record has no number, and has text above a column of numbers.
func startsWithLabels(records []record) bool {
	if len(records) < 2 || slices.ContainsFunc(records[0].cells, isNumber) {
		return false
	}
	below := records[1:min(len(records), sampleRecords)]
	for column, cell := range records[0].cells {
		if !blank(cell) && holdsOnlyNumbers(below, column) {
			return true
		}
	}
	return false
}

// holdsOnlyNumbers reports whether a column has a number, and besides numbers only blank cells.
func holdsOnlyNumbers(records []record, column int) bool {
	found := false
	for _, r := range records {
		if column >= len(r.cells) || blank(r.cells[column]) {
			continue
		}
		if !isNumber(r.cells[column]) {
			return false
		}
		found = true
	}
	return found
}

// noteDoubtfulRows is given the records that became rows.
func (t *Table) noteDoubtfulRows(body []record) {
	if startsWithLabels(body) {
		t.labelLine = body[0].line
		t.note("line %d has text where the rows below have numbers, so it may hold units or column names, "+
			"but it becomes a job like any other row", t.labelLine)
	}

	var comments, hidden, spaced []int
	for _, r := range body {
		if r.looksLikeComment() {
			comments = append(comments, r.line)
		}
		// A lone column is mostly a list of names, in which a stray space does not show.
		if len(r.cells) == 1 && r.cells[0] != strings.TrimSpace(r.cells[0]) {
			spaced = append(spaced, r.line)
		}
		if r.hidden {
			hidden = append(hidden, r.line)
		}
	}
	// If every row starts with #, it is part of the data, as in a colour.
	if len(comments) < len(body) {
		t.noteLines(comments, "starts with #, but becomes a job like any other row")
	}
	t.noteLines(hidden, "is hidden or filtered out, but becomes a job like any other row")
	t.noteLines(spaced, "starts or ends with a space, which its job gets too")

	if len(body) > 1 {
		last := body[len(body)-1]
		before := body[len(body)-2]
		footnote := last.filled() == 1 && before.filled() > 1 && last.line > before.line+1
		if footnote || totalCell.MatchString(last.cells[0]) {
			t.note("line %d looks like a total or a footnote, but becomes a job like any other row", last.line)
		}
	}
}

// checkIDs notes the rows whose id is missing or repeated. It refuses
// one with no id that also looks like units, since two signs agree that it is no job.
func (t *Table) checkIDs(column string) error {
	var lines, repeats []int
	seen := map[string]bool{}
	for _, row := range t.Rows {
		// A matrix repeats each line under other labels, and once is enough to check.
		if row.Label != t.Rows[0].Label {
			continue
		}
		id := row.Cells[column]
		if !blank(id) {
			if seen[id] {
				repeats = append(repeats, row.Line)
			}
			seen[id] = true
			continue
		}
		if row.Line == t.labelLine {
			return fmt.Errorf("line %d has nothing in the column %q, and has text where the rows below have numbers: "+
				"remove it if it holds units, or give it an id", row.Line, column)
		}
		lines = append(lines, row.Line)
	}
	t.noteLines(lines, fmt.Sprintf("has nothing in the column %q, so its job has no jobId", column))
	t.noteLines(repeats, fmt.Sprintf("has the same %q as an earlier row, so their jobs share a jobId", column))
	return nil
}

// noteLines makes one note for any number of lines, naming the first.
func (t *Table) noteLines(lines []int, doubt string) {
	switch {
	case len(lines) == 1:
		t.note("line %d %s", lines[0], doubt)
	case len(lines) > 1:
		t.note("line %d %s; the same goes for %d more", lines[0], doubt, len(lines)-1)
	}
}
