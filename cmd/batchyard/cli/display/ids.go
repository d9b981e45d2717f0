package display

import "github.com/mattn/go-runewidth"

// cutIDs shortens a column of ids to a width, and returns the width that they then need. It cuts them all at one
// place, as near their end as still tells them apart. If no place does, it leaves them whole.
func cutIDs(rows [][]string, column, width int) int {
	widest := widestCell(rows, column)
	if widest <= width {
		return width
	}
	for tail := range width {
		if staysDistinct(rows, column, width, tail) {
			for _, row := range rows {
				row[column] = cutInside(row[column], width, tail)
			}
			return width
		}
	}
	return widest
}

func staysDistinct(rows [][]string, column, width, tail int) bool {
	wholeOf := map[string]string{}
	for _, row := range rows {
		cut := cutInside(row[column], width, tail)
		if whole, seen := wholeOf[cut]; seen && whole != row[column] {
			return false
		}
		wholeOf[cut] = row[column]
	}
	return true
}

// cutInside shortens text to a width, and keeps its last tail columns.
func cutInside(text string, width, tail int) string {
	whole := runewidth.StringWidth(text)
	if whole <= width {
		return text
	}
	return runewidth.Truncate(text, width-tail, "…") + runewidth.TruncateLeft(text, whole-tail, "")
}

func widestCell(rows [][]string, column int) int {
	widest := 0
	for _, row := range rows {
		widest = max(widest, runewidth.StringWidth(row[column]))
	}
	return widest
}
