package rows

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// A table can start with a bracket too, as in "[id],[name]".
	startsAsJSON     = regexp.MustCompile(`^(\{|\[\s*[{\["]|\[[ \t]*\n)`)
	lineStartsAsJSON = regexp.MustCompile(`(?m)^\s*[{\[]`)
	jsonExtensions   = []string{".json", ".jsonl", ".ndjson"}
)

// isJSON is also true of JSON that is broken or holds no rows, which as a table would give a job for each line.
func isJSON(text, extension string) bool {
	text = strings.TrimSpace(text)
	if startsAsJSON.MatchString(text) {
		return true
	}
	if strings.HasPrefix(text, "[") {
		firstLine, _, _ := strings.Cut(text, "\n")
		if json.Valid([]byte(firstLine)) || json.Valid([]byte(text)) {
			return true
		}
	}
	return slices.Contains(jsonExtensions, extension) && lineStartsAsJSON.MatchString(text)
}

// readJSON takes objects that follow one another, bare or in an array. Each keeps its own text as the payload.
func (t *Table) readJSON(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	inArray := strings.HasPrefix(strings.TrimSpace(text), "[")
	if inArray {
		_, _ = decoder.Token() // the bracket
	}
	known := map[string]bool{}
	line := 1
	countedTo := 0 // the offset up to which line counts the line breaks
	for decoder.More() {
		rest := text[decoder.InputOffset():]
		start := len(text) - len(strings.TrimLeft(rest, ", \t\r\n"))
		line += strings.Count(text[countedTo:start], "\n")
		countedTo = start

		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return fmt.Errorf("the row on line %d is not valid JSON: %w", line, err)
		}
		columns, cells, err := readObject(raw)
		if err != nil {
			return fmt.Errorf("the row on line %d %w", line, err)
		}
		t.Columns = appendNew(t.Columns, known, columns)
		t.Rows = append(t.Rows, Row{Line: line, Cells: cells, Payload: compact(raw)})
	}
	ending := ""
	if inArray {
		ending = "]"
	}
	if strings.TrimSpace(text[decoder.InputOffset():]) != ending {
		return fmt.Errorf("the JSON is malformed after the row on line %d", line)
	}
	if len(t.Rows) == 0 {
		return errors.New("there are no rows: the list is empty")
	}
	if len(t.Rows) == 1 && !inArray {
		t.noteWrappedRows(t.Rows[0])
	}
	return nil
}

// appendNew appends the keys that are not yet known to columns, and marks them as known.
func appendNew(columns []string, known map[string]bool, keys []string) []string {
	for _, key := range keys {
		if !known[key] {
			known[key] = true
			columns = append(columns, key)
		}
	}
	return columns
}

// noteWrappedRows is for a file of one object. That is one row, though it may hold a whole table.
func (t *Table) noteWrappedRows(row Row) {
	nested := 0
	for _, column := range t.Columns {
		cell := row.Cells[column]
		if strings.HasPrefix(cell, "[{") {
			t.note("the file is one object, so it makes one job: "+
				"for a job for each item of %.40q, give that list alone", column)
			return
		}
		if strings.HasPrefix(cell, "[") || strings.HasPrefix(cell, "{") {
			nested++
		}
	}
	if nested > 0 && nested == len(t.Columns) {
		t.note("the file is one object, so it makes one job: for several, give a list with an object for each row")
	}
}

// readObject gives an object's keys in their order, and its values as text.
func readObject(raw []byte) (keys []string, cells map[string]string, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	first, _ := decoder.Token()
	if first != json.Delim('{') || !json.Valid(raw) {
		return nil, nil, errors.New(`is not a JSON object, such as {"name": "north"}; ` +
			`for a list of plain values, give one on each line, with --no-header`)
	}
	cells = map[string]string{}
	for decoder.More() {
		var value json.RawMessage
		token, _ := decoder.Token() // the text is valid
		_ = decoder.Decode(&value)
		key := token.(string)
		if _, repeated := cells[key]; repeated {
			return nil, nil, fmt.Errorf("has the key %q twice", key)
		}
		keys = append(keys, key)
		cells[key] = cellText(value)
	}
	return keys, cells, nil
}

// cellText gives a string without its quotes, null as nothing, and any other value as it was written.
func cellText(value json.RawMessage) string {
	var text string
	if err := json.Unmarshal(value, &text); err != nil {
		return compact(value)
	}
	return text
}

func compact(value json.RawMessage) string {
	var text bytes.Buffer
	_ = json.Compact(&text, value) // it is valid, or absent and so empty
	return text.String()
}
