package batch

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/batchyard/batchyard/api"
)

// MaxProblems bounds a refusal, however wrong the request is.
const MaxProblems = 1000

// Problems say what is wrong with a request, by JSON path. Compare them with
// nil before returning them as an error.
type Problems []api.FieldError

func (p Problems) Error() string {
	const shown = 5
	var parts []string
	for _, problem := range p[:min(len(p), shown)] {
		parts = append(parts, strings.TrimPrefix(problem.Field+": "+problem.Message, ": "))
	}
	if len(p) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(p)-shown))
	}
	return strings.Join(parts, "; ")
}

// TextFault says why text can neither be stored nor given to a process, or is empty.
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
