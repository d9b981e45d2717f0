package rows

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// readJSON takes objects that follow one another, bare or in an array. Each keeps its own text as the payload.
func (t *Table) readJSON(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	inArray := strings.HasPrefix(strings.TrimSpace(text), "[")
	if inArray {
		_, _ = decoder.Token() // the bracket
	}
	known := map[string]bool{}
	line, counted := 1, 0
	for decoder.More() {
		rest := text[decoder.InputOffset():]
		start := len(text) - len(strings.TrimLeft(rest, ", \t\r\n"))
		line, counted = line+strings.Count(text[counted:start], "\n"), start

		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return fmt.Errorf("the row on line %d is not valid JSON: %w", line, err)
		}
		columns, cells, err := readObject(raw)
		if err != nil {
			return fmt.Errorf("the row on line %d %w", line, err)
		}
		for _, column := range columns {
			if !known[column] {
				known[column], t.Columns = true, append(t.Columns, column)
			}
		}
		t.Rows = append(t.Rows, Row{Line: line, Cells: cells, Payload: compact(raw)})
	}
	rest := strings.TrimSpace(text[decoder.InputOffset():])
	if inArray && rest != "]" || !inArray && rest != "" {
		return fmt.Errorf("the JSON is malformed after the row on line %d", line)
	}
	return nil
}

// readObject gives an object's keys in their order, and its values as text.
func readObject(raw []byte) (keys []string, cells map[string]string, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if token, _ := decoder.Token(); token != json.Delim('{') || !json.Valid(raw) {
		return nil, nil, errors.New(`is not a JSON object, such as {"name": "north"}`)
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
		keys, cells[key] = append(keys, key), cellText(value)
	}
	return keys, cells, nil
}

// cellText gives a string without its quotes, null as nothing, and any other value as it was written.
func cellText(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	return compact(value)
}

func compact(value json.RawMessage) string {
	var text bytes.Buffer
	_ = json.Compact(&text, value) // it is valid, or absent and so empty
	return text.String()
}
