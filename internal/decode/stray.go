package decode

import (
	"fmt"
	"unicode/utf8"
)

// A PlainScalar is a YAML key or value without quotes, and where it starts. An
// empty value starts at the comma or brace that follows it. The zero value
// stands for anything else, such as a list or quoted text.
type PlainScalar struct {
	Text         string
	Line, Column int
}

// StrayKey explains a key that a comma has cut off the value before it, or
// returns "" for any other key. It is for mappings in braces, where YAML reads
// {cpu: 0,5} as {cpu: 0, 5: null}.
func StrayKey(before, key, value PlainScalar) string {
	if before.Text == "" || before.Line != key.Line || value.Line == 0 || value.Text != "" {
		return ""
	}
	// The parser does not say whether the key had a colon. One that is empty on
	// purpose, as in {A: 1, B: }, leaves room for a colon and a space.
	keyEnd := key.Column + utf8.RuneCountInString(key.Text)
	if value.Line == key.Line && value.Column >= keyEnd+len(": ") {
		return ""
	}
	return fmt.Sprintf(`the comma after "%s" makes "%s" a key with no value; write a decimal with a point, and put quotes around text that holds a comma`,
		excerpt([]byte(before.Text)), excerpt([]byte(key.Text)))
}
