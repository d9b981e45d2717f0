package batch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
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

// A checker collects problems under the path of the object being checked.
type checker struct {
	problems Problems
	object   string // empty at the top level
	inList   bool   // the object is a list, and index the place in it
	index    int
	found    int // counts past MaxProblems too

	lastImage string // known to be valid; parsing one is slow, and a batch tends to repeat it
}

func (c *checker) add(field, format string, args ...any) {
	c.found++
	if c.full() {
		return
	}
	switch {
	case c.inList:
		field = fmt.Sprintf("%s[%d].%s", c.object, c.index, field)
	case c.object != "":
		field = c.object + "." + field
	}
	c.problems = append(c.problems, api.FieldError{Field: field, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) full() bool { return len(c.problems) >= MaxProblems }

// sortSince orders the problems that a walk over a map has added.
func (c *checker) sortSince(start int) {
	slices.SortStableFunc(c.problems[start:], func(a, b api.FieldError) int { return strings.Compare(a.Field, b.Field) })
}

// textFault says why text can neither be stored nor given to a process, or is empty.
func textFault(text string, limit int) string {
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

func (c *checker) text(field, text string, limit int) {
	if fault := textFault(text, limit); fault != "" {
		c.add(field, "%s", fault)
	}
}

// excerpt quotes a caller's text so that it is short and harmless in a message.
func excerpt(text string) string {
	const limit = 100
	if len(text) > limit {
		return strconv.Quote(text[:limit]) + "..."
	}
	return strconv.Quote(text)
}

func keyPath(field, key string) string {
	odd := func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }
	if key == "" || len(key) > 100 || strings.ContainsFunc(key, odd) {
		return field + "[" + excerpt(key) + "]"
	}
	return field + "." + key
}

func indexPath(field string, index int) string { return field + "[" + strconv.Itoa(index) + "]" }
