package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// looksLikeJSON also claims text that starts with a comment, which YAML would misread.
func looksLikeJSON(data []byte) bool {
	data = bytes.TrimLeft(data, " \t\r\n")
	return len(data) > 0 && strings.IndexByte("{[/", data[0]) >= 0
}

// checkJSON names the line and column of a syntax error.
func checkJSON(data []byte) error {
	if json.Valid(data) {
		return nil
	}
	err := json.Unmarshal(data, new(struct{}))
	syntax, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return fmt.Errorf("the JSON is malformed: %w", err)
	}
	if strings.Contains(syntax.Error(), "max depth") {
		return errTooDeep
	}
	before := data[:max(syntax.Offset-1, 0)]
	line := lineAt(data, len(before))
	column := 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	cause := syntax.Error()
	// encoding/json names only the first byte of a character such as a curly quote.
	if r, size := utf8.DecodeRune(data[len(before):]); size > 1 {
		cause = strings.Replace(cause, fmt.Sprintf("%q", rune(data[len(before)])), fmt.Sprintf("%q", r), 1)
	}
	return fmt.Errorf("the JSON is malformed at line %d, column %d: %s", line, column, cause)
}
