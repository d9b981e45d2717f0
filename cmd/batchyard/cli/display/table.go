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
	// usefulTextWidth is as far as a column of free text is narrowed while other columns could make room.
	usefulTextWidth = 18
	// stubWidth is as far as it is narrowed before ids are cut.
	stubWidth = 12
	// minFreeTextWidth is as far as it is ever narrowed.
	minFreeTextWidth = 8
	// maxFreeTextWidth keeps one long message or payload from stretching every line on a terminal.
	maxFreeTextWidth = 60
)

// freeText lists the headings of the columns that may be cut. Names are never cut, so that they can be pasted.
// The column ID is cut only when nothing else can make room.
var freeText = []string{
	"MESSAGE", "COMMAND", "VARIABLES", "PAYLOAD", "RESULT", "ERROR", "PARAMETERS", "OWNER", "LABEL",
	"NAMESPACE", "NOTE", "IMAGE", "NODE", "USER", "OUTPUT", "CRON",
}

// dispensable lists the headings of the columns that a narrow terminal can do without, the least missed first.
var dispensable = []string{"CPU", "MEMORY", "TIME", "ENDED/MIN", "PAYLOAD", "IMAGE", "TOOK", "NODE", "TIME ZONE", "EVENT", "AGE"}

// amounts lists the headings of the columns that are aligned on the right, so that their digits line up.
var amounts = []string{"JOBS", "JOB-HOURS", "CPU-HOURS", "GIB-HOURS", "GPU-HOURS"}

// states lists the headings of the columns that are coloured.
var states = []string{"STATUS", "PHASE", "STATE"}

// Table writes aligned columns. On a terminal it leaves out those that are empty, and makes the rest fit.
func (s Screen) Table(headings []string, rows [][]string) {
	lines, widths := s.layOut(headings, rows)
	if id := slices.Index(headings, "ID"); id >= 0 && widths[id] > 0 {
		widths[id] = cutIDs(lines[1:], id, widths[id])
	}
	for _, cells := range lines {
		s.writeRow(headings, widths, cells)
	}
}

// Fits reports whether Table could keep its lines within the terminal, and its ids whole.
func (s Screen) Fits(headings []string, rows [][]string) bool {
	lines, widths := s.layOut(headings, rows)
	if id := slices.Index(headings, "ID"); id >= 0 && widths[id] > 0 {
		widths[id] = widestCell(lines, id)
	}
	return !s.IsTerminal() || totalWidth(widths) <= s.Width()
}

// layOut gives the safe text of each cell, with the headings first, and the width of each column.
func (s Screen) layOut(headings []string, rows [][]string) (lines [][]string, widths []int) {
	lines = [][]string{make([]string, len(headings))}
	for i, heading := range headings {
		lines[0][i] = Safe(heading) // a metric's name can be a heading
	}
	hasValue := make([]bool, len(headings))
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(Safe(cell), "-")
			if cell != "" {
				hasValue[i] = true
			}
		}
		lines = append(lines, cells)
	}

	widths = make([]int, len(headings))
	for _, cells := range lines {
		for i, cell := range cells {
			if hasValue[i] || !s.IsTerminal() {
				widths[i] = max(widths[i], runewidth.StringWidth(cell))
			}
		}
	}
	if s.IsTerminal() {
		fit(headings, widths, s.Width())
	}
	return lines, widths
}

// writeRow leaves out the columns whose width is 0.
func (s Screen) writeRow(headings []string, widths []int, cells []string) {
	var line strings.Builder
	for i, cell := range cells {
		if widths[i] == 0 {
			continue
		}
		cell = shorten(headings[i], cell, widths[i])
		padding := strings.Repeat(" ", max(0, widths[i]-runewidth.StringWidth(cell)))
		if slices.Contains(states, headings[i]) {
			cell = s.paint(cell, cell)
		}
		if slices.Contains(amounts, headings[i]) {
			line.WriteString(padding + cell + gap)
		} else {
			line.WriteString(cell + padding + gap)
		}
	}
	fmt.Fprintln(s, strings.TrimRight(line.String(), " "))
}

// shorten cuts the end off a cell that is too wide. An image or a path keeps its end, which tells it from others.
func shorten(heading, cell string, width int) string {
	const mark = "…"
	excess := runewidth.StringWidth(cell) - width
	if excess > 0 && (heading == "IMAGE" || heading == "OUTPUT") {
		return runewidth.TruncateLeft(cell, excess+1, mark)
	}
	return runewidth.Truncate(cell, width, mark)
}

// fit changes the widths so that the table is no wider than the terminal, if that can be done.
func fit(headings []string, widths []int, available int) {
	var free []int
	for i, heading := range headings {
		if slices.Contains(freeText, heading) {
			free = append(free, i)
			widths[i] = min(widths[i], maxFreeTextWidth)
		}
	}

	// 1. Leave out columns while the table would be too wide even with its free text cut short.
	for _, heading := range dispensable {
		narrowest := slices.Clone(widths)
		narrow(narrowest, free, available, usefulTextWidth)
		if totalWidth(narrowest) <= available {
			break
		}
		if i := slices.Index(headings, heading); i >= 0 {
			widths[i] = 0
		}
	}
	// 2. Make room for the ids. A message goes altogether, since its first few letters say nothing.
	if id := slices.Index(headings, "ID"); id >= 0 && widths[id] > 0 {
		// A note is short and says why something waits, so it shares the cut with the ids.
		minor := slices.DeleteFunc(slices.Clone(free), func(i int) bool { return headings[i] == "NOTE" })
		narrow(widths, minor, available, stubWidth)
		if message := slices.Index(headings, "MESSAGE"); message >= 0 && totalWidth(widths) > available {
			widths[message] = 0
		}
		free = append(free, id)
	}
	// 3. Cut the free text as far as is still needed.
	narrow(widths, free, available, minFreeTextWidth)
}

// narrow takes from the widest of the free columns until the table fits or all are down to least.
func narrow(widths, free []int, available, least int) {
	for len(free) > 0 && totalWidth(widths) > available {
		widest := slices.MaxFunc(free, func(a, b int) int { return widths[a] - widths[b] })
		if widths[widest] <= least {
			return
		}
		widths[widest]--
	}
}

func totalWidth(widths []int) int {
	total := -len(gap) // the last column has no gap after it
	for _, width := range widths {
		if width > 0 {
			total += width + len(gap)
		}
	}
	return total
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
		value := s.hang(Safe(field.Value), width+len(gap))
		if field.Name == "Status" {
			value = s.paint(value, value)
		}
		fmt.Fprintf(s, "%-*s%s%s\n", width, field.Name+":", gap, value)
	}
}
