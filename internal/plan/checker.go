package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// A checker collects problems under the path of the object being checked.
// Most of its methods are named after the field that they check.
type checker struct {
	problems batch.Problems
	found    int // how many problems there are, counting those past MaxProblems too

	// The path is kept in parts and put together only for a problem, since most jobs have none.
	object string // empty at the top level
	inList bool   // object is a list
	index  int    // the place in that list

	lastImage string // known to be valid; parsing one is slow, and a batch tends to repeat it
}

// add records a problem with a field of the current object.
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

// full reports whether a reply could list no more problems, so that checking may stop.
func (c *checker) full() bool { return len(c.problems) >= batch.MaxProblems }

// sortSince orders the problems from start on. A walk over a map adds them in
// random order, and the same request should always get the same reply.
func (c *checker) sortSince(start int) {
	slices.SortStableFunc(c.problems[start:], func(a, b api.FieldError) int {
		return strings.Compare(a.Field, b.Field)
	})
}

// text checks that a field's text can be stored, and is at most limit bytes.
func (c *checker) text(field, text string, limit int) {
	if fault := batch.TextFault(text, limit); fault != "" {
		c.add(field, "%s", fault)
	}
}

// keyPath gives the path of a map's entry. The key is the caller's, so an odd or long one is quoted and cut.
func keyPath(field, key string) string {
	odd := func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }
	if key == "" || len(key) > 100 || strings.ContainsFunc(key, odd) {
		return field + "[" + batch.Excerpt(key) + "]"
	}
	return field + "." + key
}

// indexPath gives the path of a list's item.
func indexPath(field string, index int) string { return field + "[" + strconv.Itoa(index) + "]" }
