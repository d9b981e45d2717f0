// Package yamlfile reads a YAML file that a person wrote into Go values. It
// takes keys in any case and numbers with or without quotes, and remembers the
// line of every value, so that later checks can point at it.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/batchyard/batchyard/internal/decode"
)

const (
	maxFileBytes = 4 << 20
	maxProblems  = 200
)

// A Problem is one thing wrong with a file.
type Problem struct {
	File    string // empty if the text has no name
	Line    int    // 0 if it concerns no one line
	Path    string // such as components[0].image
	Message string
}

func (p Problem) String() string {
	place := p.File
	switch {
	case p.Line > 0 && p.File != "":
		place = fmt.Sprintf("%s, line %d", p.File, p.Line)
	case p.Line > 0:
		place = fmt.Sprintf("line %d", p.Line)
	}
	parts := slices.DeleteFunc([]string{place, p.Path, p.Message}, func(part string) bool { return part == "" })
	return strings.Map(func(r rune) rune { // the file's own text must not steer a terminal
		if unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, strings.Join(parts, ": "))
}

// Problems are an error with a line for each.
type Problems []Problem

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// A File is what reading has learnt of a text.
type File struct {
	// Unknown lists the keys that matched no field. The caller decides whether they are errors.
	Unknown Problems
	// Doubts lists what is valid YAML but looks like a mistake. The caller warns of them.
	Doubts Problems

	problems Problems
	lines    map[string]int
	budget   int
}

// Read fills the struct that target points to, naming its fields by their json
// tags. Fields that the text leaves out or sets to null keep their values. The
// error is for text that is not one YAML mapping; all else is left for Err.
func Read(data []byte, target any) (*File, error) {
	root, problem := parse(data)
	if problem != nil {
		return nil, Problems{*problem}
	}
	f := &File{lines: map[string]int{}, budget: maxValues}
	f.value(root, reflect.ValueOf(target).Elem(), "")
	if f.budget < 0 {
		return nil, Problems{{Message: "the file's aliases refer to themselves or expand to too many values"}}
	}
	return f, nil
}

func parse(data []byte) (*yaml.Node, *Problem) {
	if len(data) > maxFileBytes {
		return nil, &Problem{Message: "the file is larger than 4 MiB"}
	}
	text, err := decode.Text(data)
	if err != nil {
		return nil, &Problem{Message: err.Error()}
	}
	text = bytes.TrimRight(text, "\x00\x1a") // padding and DOS's end-of-file mark
	if problem := unreadable(text); problem != nil {
		return nil, problem
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxProblem(err, text)
		}
		if len(document.Content) == 0 || isNull(document.Content[0]) {
			continue
		}
		if root != nil {
			return nil, &Problem{Line: document.Line, Message: "a second YAML document starts here; the file must hold one"}
		}
		root = document.Content[0]
	}
	if root == nil {
		return nil, &Problem{Message: "the file is empty"}
	}
	if root.Kind != yaml.MappingNode {
		return nil, &Problem{Line: root.Line, Message: "the file must hold keys with values, such as `name: value`"}
	}
	return root, nil
}

// unreadable finds what the YAML parser would refuse without a line, or misread.
func unreadable(text []byte) *Problem {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		switch {
		case !utf8.Valid(line):
			return &Problem{Line: number, Message: "the text is not UTF-8; save the file as UTF-8"}
		case bytes.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
			return &Problem{Line: number, Message: "the line holds a control character"}
		case bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\u00a0")):
			return &Problem{Line: number, Message: "the line is indented with a no-break space; use plain spaces"}
		}
	}
	return nil
}

func syntaxProblem(err error, text []byte) *Problem {
	problem := &Problem{Message: err.Error()}
	if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
		problem.Line, problem.Message = fault.Mark.Line, fault.Message
		if start := fault.ContextMark.Line; start > 0 && start != problem.Line {
			problem.Message += fmt.Sprintf(", %s that starts on line %d", fault.ContextMsg, start)
		}
	}
	problem.Message = "not valid YAML: " + problem.Message
	switch { // causes that an editor does not show, or that come with pasting
	case bytes.HasPrefix(text, []byte("```")):
		problem.Message += " (remove the ``` lines)"
	case bytes.Contains(text, []byte("\n\t")):
		problem.Message += " (YAML is indented with spaces, not tabs)"
	case bytes.Contains(text, []byte(":\u00a0")):
		problem.Message += " (a colon is followed by a no-break space; use a plain one)"
	}
	return problem
}

// Has reports whether the text gives a value at path.
func (f *File) Has(path string) bool { return f.lines[path] > 0 }

// Add records a problem with the value at path, on its line or that of the
// nearest value around it. A value's first problem hides the later ones, which
// tend to follow from it.
func (f *File) Add(path, format string, args ...any) {
	around := path
	for around != "" && f.lines[around] == 0 {
		around = around[:max(strings.LastIndexAny(around, ".["), 0)]
	}
	hides := func(p Problem) bool { return p.Path == path || strings.HasPrefix(path, p.Path+".") && p.Path == around }
	if !slices.ContainsFunc(f.problems, hides) {
		f.addAt(f.lines[around], path, format, args...)
	}
}

func (f *File) addAt(line int, path, format string, args ...any) {
	if len(f.problems) < maxProblems {
		f.problems = append(f.problems, Problem{Line: line, Path: path, Message: fmt.Sprintf(format, args...)})
	}
}

// Err returns the recorded problems and any others as Problems, in line order, or nil.
// Doubts alone are no error. They come with one, since they may be its cause.
func (f *File) Err(others ...Problem) error {
	all := slices.Concat(others, f.problems)
	if len(all) == 0 {
		return nil
	}
	all = slices.Concat(f.Doubts, all)
	slices.SortStableFunc(all, func(a, b Problem) int { return a.Line - b.Line })
	return all
}
