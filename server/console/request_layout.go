package console

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// longestInlineValue is the length of the longest list or object that layOutRequest keeps on one line.
const longestInlineValue = 100

// layOutRequest indents a request's JSON, but leaves short lists and objects on one line.
// With a line for each word of a command, little of a request would be in sight.
func layOutRequest(request json.RawMessage) (string, error) {
	decoder := json.NewDecoder(bytes.NewReader(request))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return "", err
	}
	return layOut(value, ""), nil
}

func layOut(value any, margin string) string {
	inner := margin + "  "
	var parts []string
	var opening, closing string
	switch value := value.(type) {
	case []any:
		opening, closing = "[", "]"
		for _, item := range value {
			parts = append(parts, layOut(item, inner))
		}
	case map[string]any:
		opening, closing = "{", "}"
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, jsonScalar(key)+": "+layOut(value[key], inner))
		}
	default:
		return jsonScalar(value)
	}
	oneLine := opening + strings.Join(parts, ", ") + closing
	isWholeRequest := margin == "" && len(parts) > 0
	if len(oneLine) <= longestInlineValue && !isWholeRequest {
		return oneLine
	}
	return opening + "\n" + inner + strings.Join(parts, ",\n"+inner) + "\n" + margin + closing
}

// jsonScalar leaves < > and & as they are, since shell commands are full of them.
func jsonScalar(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // text, numbers, booleans and null always have a JSON form
	return strings.TrimSuffix(text.String(), "\n")
}
