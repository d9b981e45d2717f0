package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	gap = "  "
	// narrowest is how far a column of free text gives way to the terminal's edge.
	narrowest = 12
	// widestFree keeps one long id or payload from stretching every line on a terminal.
	widestFree = 60
)

// Columns with these headings hold free text. Names are never cut, so that they can be pasted.
var freeText = []string{"ID", "MESSAGE", "COMMAND", "VARIABLES", "PAYLOAD", "METRICS", "RESULT", "ERROR"}

// Table writes aligned columns. On a terminal it cuts free text to fit, and leaves out columns that are empty.
func (s Screen) Table(headings []string, rows [][]string) {
	lines := [][]string{headings}
	widths, filled := make([]int, len(headings)), make([]bool, len(headings))
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i], filled[i] = cmp.Or(Safe(cell), "-"), filled[i] || cell != ""
		}
		lines = append(lines, cells)
	}
	for _, cells := range lines {
		for i, cell := range cells {
			if filled[i] || s.Width == nil {
				widths[i] = max(widths[i], runewidth.StringWidth(cell))
			}
		}
	}
	if s.Width != nil {
		fit(headings, widths, s.Width())
	}
	for _, cells := range lines {
		var line strings.Builder
		for i, cell := range cells {
			if widths[i] == 0 {
				continue
			}
			cell = runewidth.Truncate(cell, widths[i], "…")
			padding := strings.Repeat(" ", max(0, widths[i]-runewidth.StringWidth(cell)))
			if headings[i] == "STATUS" || headings[i] == "PHASE" {
				cell = s.paint(cell, cell)
			}
			line.WriteString(cell + padding + gap)
		}
		fmt.Fprintln(s, strings.TrimRight(line.String(), " "))
	}
}

// fit narrows the widest column of free text until the table fits or none can give more.
func fit(headings []string, widths []int, available int) {
	total := -len(gap)
	var free []int
	for i, heading := range headings {
		if slices.Contains(freeText, heading) {
			free, widths[i] = append(free, i), min(widths[i], widestFree)
		}
		if widths[i] > 0 {
			total += widths[i] + len(gap)
		}
	}
	for ; total > available && len(free) > 0; total-- {
		widest := slices.MaxFunc(free, func(a, b int) int { return widths[a] - widths[b] })
		if widths[widest] <= narrowest {
			return
		}
		widths[widest]--
	}
}

// A Field is one fact about an object.
type Field struct{ Name, Value string }

// Fields writes each field that has a value on a line of its own.
func (s Screen) Fields(fields []Field) {
	fields = slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return f.Value == "" })
	width := 0
	for _, field := range fields {
		width = max(width, len(field.Name)+len(":"))
	}
	for _, field := range fields {
		value := Safe(field.Value)
		if field.Name == "Status" {
			value = s.paint(value, value)
		}
		fmt.Fprintf(s, "%-*s%s%s\n", width, field.Name+":", gap, value)
	}
}
