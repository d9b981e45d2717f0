package batch

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxMessageBytes holds a whole termination message, yet keeps rows and events small.
const maxMessageBytes = 4096

// CleanText makes text from the cluster fit for Postgres and for JSON: valid UTF-8, with no NUL, and not too long.
func CleanText(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	if len(text) > maxMessageBytes {
		end := maxMessageBytes
		for !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end] + "…"
	}
	return strings.TrimSpace(text)
}

// TextFault says why a caller's text cannot be stored or given to a process. It is empty if the text is fine.
func TextFault(text string, limit int) string {
	switch {
	case len(text) > limit:
		return fmt.Sprintf("is %d bytes; the limit is %d", len(text), limit)
	case strings.IndexByte(text, 0) >= 0:
		return "must not contain a NUL character"
	case !utf8.ValidString(text):
		return "must be valid UTF-8"
	}
	return ""
}

// Excerpt quotes a caller's text so that it is short and harmless in a message.
func Excerpt(text string) string {
	const limit = 100
	if len(text) > limit {
		return strconv.Quote(text[:limit]) + "..."
	}
	return strconv.Quote(text)
}
