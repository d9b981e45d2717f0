package yamlfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
