package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/batchyard/batchyard/internal/decode"
	"github.com/batchyard/batchyard/internal/decode/yamltree"
)

const maxFileBytes = 4 << 20

// parse returns the one mapping that a file holds, or what keeps it from being read.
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
	root, err := yamltree.Parse(text, yamltree.IsNull)
	if second, ok := errors.AsType[yamltree.SecondDocumentError](err); ok {
		return nil, &Problem{Line: second.Line, Message: "a second YAML document starts here; the file must hold one"}
	}
	if errors.Is(err, yamltree.ErrNoDocument) {
		return nil, &Problem{Message: "the file is empty"}
	}
	if err != nil {
		return nil, syntaxProblem(err, text)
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

// syntaxProblem places the parser's error on its line, and adds a likely cause.
func syntaxProblem(err error, text []byte) *Problem {
	problem := &Problem{Message: err.Error()}
	if fault, ok := errors.AsType[*yaml.LoadError](err); ok {
		problem.Line = fault.Mark.Line
		problem.Message = fault.Message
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
