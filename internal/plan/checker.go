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
type checker struct {
	problems batch.Problems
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

func (c *checker) full() bool { return len(c.problems) >= batch.MaxProblems }

// sortSince orders the problems that a walk over a map has added.
func (c *checker) sortSince(start int) {
	slices.SortStableFunc(c.problems[start:], func(a, b api.FieldError) int { return strings.Compare(a.Field, b.Field) })
}

func (c *checker) text(field, text string, limit int) {
	if fault := batch.TextFault(text, limit); fault != "" {
		c.add(field, "%s", fault)
	}
}

func keyPath(field, key string) string {
	odd := func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }
	if key == "" || len(key) > 100 || strings.ContainsFunc(key, odd) {
		return field + "[" + batch.Excerpt(key) + "]"
	}
	return field + "." + key
}

func indexPath(field string, index int) string { return field + "[" + strconv.Itoa(index) + "]" }
