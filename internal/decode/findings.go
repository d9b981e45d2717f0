package decode

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// A step is one part of a JSON path. It becomes text only when something is wrong.
type step struct {
	key    []byte
	field  string // key as the contract spells it
	index  int
	inList bool
}

func (d *decoder) enter(s step) { d.path = append(d.path, s) }
func (d *decoder) leave()       { d.path = d.path[:len(d.path)-1] }

func (d *decoder) where() string {
	var path strings.Builder
	for _, s := range d.path {
		switch {
		case s.inList:
			fmt.Fprintf(&path, "[%d]", s.index)
		case s.field != "":
			path.WriteString("." + s.field)
		default:
			path.WriteString("." + excerpt(s.key))
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func (d *decoder) problem(wanted string, raw []byte) {
	if len(d.Problems) < maxProblems {
		d.Problems = append(d.Problems, api.FieldError{Field: d.where(), Message: "must be " + wanted + ", not " + describe(raw)})
	}
}

// warn notes the first of each sort of mistake, since a batch repeats it in every job.
func (d *decoder) warn(sort string, message func() string) {
	switch {
	case d.warned[sort]:
	case len(d.Warnings) == maxWarnings:
		d.unlisted++
	default:
		if d.warned == nil {
			d.warned = map[string]bool{}
		}
		d.warned[sort] = true
		d.Warnings = append(d.Warnings, message())
	}
}

func (d *decoder) unknown(key []byte, known []string) {
	d.warn("unknown "+string(key), func() string {
		message := "unknown field " + d.where() + " is ignored"
		if nearest := Nearest(string(key), known); nearest != "" {
			message += "; did you mean " + nearest + "?"
		}
		return message
	})
}

func (d *decoder) repeated(key []byte) {
	d.warn("repeated "+string(key), func() string { return d.where() + " is given more than once; the last counts" })
}

func describe(raw []byte) string {
	switch raw[0] {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return `the text "` + excerpt(unquote(raw)) + `"`
	}
	return excerpt(raw)
}

// excerpt makes a user's text short and safe to print.
func excerpt(text []byte) string {
	const longest = 64
	short := string(text[:min(len(text), 4*longest)])
	characters := 0
	for i := range short {
		if characters++; characters > longest {
			short = short[:i] + "..."
			break
		}
	}
	quoted := strconv.Quote(short)
	return quoted[1 : len(quoted)-1]
}
