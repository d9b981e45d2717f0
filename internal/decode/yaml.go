package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxYAMLMarks bounds the parser's tree before it is built: each value needs a
// mark such as a colon or a comma, and takes some 200 bytes.
const maxYAMLMarks = 1_000_000

// fromYAML rewrites YAML as JSON. It follows s, so that 007 stays as written
// where text is wanted. The warnings are of mistakes that the JSON would not show.
func fromYAML(data []byte, s *shape, limit int) (converted []byte, warnings []string, err error) {
	if yamlMarks(data) > maxYAMLMarks {
		return nil, nil, fmt.Errorf("%w for YAML, with more than %d values; send it as JSON", ErrTooLarge, maxYAMLMarks)
	}
	root, err := onlyDocument(data)
	if err != nil {
		return nil, nil, err
	}
	w := yamlWriter{limit: limit}
	w.value(root, s, 0)
	if w.err != nil {
		return nil, nil, w.err
	}
	// Stray text such as "Error: no such file" is YAML too, and must not start a default job.
	if root.Kind == yaml.MappingNode && len(root.Content) > 0 {
		known := func(e entry) bool { _, ok := s.field([]byte(e.key)); return ok }
		if !slices.ContainsFunc(w.entries(root, 0), known) {
			return nil, nil, fmt.Errorf("the request is not JSON, and as YAML it has no known field: it starts with %q", excerpt([]byte(root.Content[0].Value)))
		}
	}
	return w.json, w.warnings, nil
}

func yamlMarks(data []byte) (marks int) {
	for _, mark := range []string{",", ":", "- ", "-\n", "-\r", "?", "[", "{"} {
		marks += bytes.Count(data, []byte(mark))
	}
	return marks
}

func onlyDocument(data []byte) (root *yaml.Node, err error) {
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the request holds only white space or comments")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && strings.Contains(err.Error(), "max depth"):
			return nil, errTooDeep
		case err != nil:
			return nil, fmt.Errorf("the request is not JSON, and as YAML it is malformed: %.200s%s", strings.TrimPrefix(err.Error(), "yaml: "), pastingFault(data))
		}
		switch content := document.Content[0]; {
		case content.ShortTag() == "!!null" && content.Value == "": // before or after a lone ---
		case root != nil:
			return nil, fmt.Errorf("a second YAML document starts at line %d; send one request at a time", document.Line)
		default:
			root = content
		}
	}
}

var (
	quotedText            = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	placeholderInBrackets = regexp.MustCompile(`(^|[^$])[\[{].*\$\{row\.`)
)

// pastingFault names what copying often leaves in YAML. The parser's own words do not, and it may be invisible.
func pastingFault(data []byte) string {
	number := 0
	for line := range bytes.Lines(data) {
		switch number++; {
		case bytes.HasPrefix(line, []byte("```")):
			return fmt.Sprintf("; line %d is a Markdown fence", number)
		case bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\t")):
			return fmt.Sprintf("; line %d is indented with a tab", number)
		case bytes.Contains(line, []byte(":\u00a0")), bytes.HasPrefix(bytes.TrimLeft(line, " -"), []byte("\u00a0")):
			return fmt.Sprintf("; line %d has a no-break space", number)
		case placeholderInBrackets.Match(quotedText.ReplaceAll(line, nil)):
			return fmt.Sprintf(`; line %d has ${row.…} inside brackets or braces, where it needs quotes, as in ["${row.site}"]`, number)
		}
	}
	return ""
}

type yamlWriter struct {
	json   []byte
	limit  int // of its bytes
	visits int
	err    error

	warnings  []string
	strayKeys map[string]bool // those that have been warned of
}

type entry struct {
	key   string
	value *yaml.Node
	// stray is StrayKey's explanation, if the key is one.
	stray string
}

// visit resolves an alias, and ends the walk once aliases have multiplied too far.
func (w *yamlWriter) visit(node *yaml.Node, depth int) (*yaml.Node, bool) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch w.visits++; {
	case w.err != nil:
	case depth >= maxDepth && node.Kind != yaml.ScalarNode:
		w.err = errTooDeep
	case w.visits > min(maxEntries, w.limit) || len(w.json)+len(node.Value) > w.limit:
		w.err = fmt.Errorf("%w once its YAML aliases are expanded", ErrTooLarge)
	}
	return node, w.err == nil
}

func (w *yamlWriter) value(node *yaml.Node, s *shape, depth int) {
	node, ok := w.visit(node, depth)
	if !ok {
		return
	}
	if s.kind == kindPointer {
		s = s.elem
	}
	switch node.Kind {
	case yaml.SequenceNode:
		w.json = append(w.json, '[')
		for i, item := range node.Content {
			w.separate(i)
			w.value(item, s.inner(""), depth+1)
		}
		w.json = append(w.json, ']')
	case yaml.MappingNode:
		w.json = append(w.json, '{')
		for i, e := range w.entries(node, depth) {
			if w.err != nil {
				return
			}
			// Among a struct's fields, a stray key gets the warning for an unknown one.
			if e.stray != "" && s.kind != kindStruct {
				w.warnOfStray(e)
			}
			w.separate(i)
			w.json = append(appendQuoted(w.json, e.key), ':')
			w.value(e.value, s.inner(e.key), depth+1)
		}
		w.json = append(w.json, '}')
	default:
		w.scalar(node, s.kind)
	}
}

// warnOfStray warns once of each key, since a batch repeats a mistake in every job.
func (w *yamlWriter) warnOfStray(e entry) {
	if w.strayKeys[e.key] || len(w.warnings) == maxWarnings {
		return
	}
	if w.strayKeys == nil {
		w.strayKeys = map[string]bool{}
	}
	w.strayKeys[e.key] = true
	w.warnings = append(w.warnings, e.stray)
}

// strayKey applies StrayKey to the key at that position in a mapping's content.
func strayKey(mapping *yaml.Node, position int) string {
	if mapping.Style&yaml.FlowStyle == 0 || position == 0 {
		return ""
	}
	key := mapping.Content[position]
	explanation := StrayKey(plainScalar(mapping.Content[position-1]), plainScalar(key), plainScalar(mapping.Content[position+1]))
	if explanation == "" {
		return ""
	}
	return fmt.Sprintf("line %d: %s", key.Line, explanation)
}

func plainScalar(node *yaml.Node) PlainScalar {
	if node.Kind != yaml.ScalarNode || node.Style != 0 {
		return PlainScalar{}
	}
	return PlainScalar{Text: node.Value, Line: node.Line, Column: node.Column}
}

func (w *yamlWriter) separate(position int) {
	if position > 0 {
		w.json = append(w.json, ',')
	}
}

// inner is the shape of a list's item, or of the value under key.
func (s *shape) inner(key string) *shape {
	if s.elem != nil {
		return s.elem
	}
	if position, ok := s.field([]byte(key)); ok {
		return s.fields[position]
	}
	return anyShape
}

// entries lists a mapping's own entries, then those that it merges in with <<.
func (w *yamlWriter) entries(mapping *yaml.Node, depth int) []entry {
	var all []entry
	var merged []*yaml.Node
	for position := 0; position < len(mapping.Content); position += 2 {
		pair := mapping.Content[position : position+2]
		switch key, ok := w.visit(pair[0], depth); {
		case !ok:
			return nil
		case key.Kind != yaml.ScalarNode:
			w.err = fmt.Errorf("the YAML key at line %d is not text; put quotes around a value that starts with {", key.Line)
		case key.ShortTag() != "!!merge":
			all = append(all, entry{key: key.Value, value: pair[1], stray: strayKey(mapping, position)})
		case pair[1].Kind == yaml.SequenceNode:
			merged = append(merged, pair[1].Content...)
		default:
			merged = append(merged, pair[1])
		}
	}
	if len(merged) == 0 {
		return all
	}
	taken := map[string]bool{}
	for _, e := range all {
		taken[e.key] = true
	}
	for _, source := range merged {
		source, ok := w.visit(source, depth+1)
		if ok && source.Kind != yaml.MappingNode {
			w.err = fmt.Errorf("the YAML at line %d is merged with << but is not a mapping", source.Line)
		}
		if w.err != nil {
			return nil
		}
		for _, e := range w.entries(source, depth+1) {
			if !taken[e.key] {
				taken[e.key], all = true, append(all, e)
			}
		}
	}
	return all
}

func (w *yamlWriter) scalar(node *yaml.Node, k kind) {
	text, tag := node.Value, node.ShortTag()
	var truth bool
	switch {
	case tag == "!!null":
		w.json = append(w.json, "null"...)
		return
	case tag == "!!binary" && k != kindBytes:
		if err := node.Decode(&text); err != nil {
			w.err = fmt.Errorf("the !!binary value at line %d is not base64", node.Line)
		}
	case k == kindText || k == kindPayload || k == kindBytes:
	case (tag == "!!bool" || k == kindBool && node.Style == 0) && node.Decode(&truth) == nil: // also yes and no
		w.json = strconv.AppendBool(w.json, truth)
		return
	case tag == "!!int" || tag == "!!float":
		if number := jsonNumber(node); number != nil {
			w.json = append(w.json, number...)
			return
		}
	}
	w.json = appendQuoted(w.json, text)
}

// jsonNumber returns nil for infinity, and for 010, which some read as 8 and some as 10.
func jsonNumber(node *yaml.Node) []byte {
	digits := strings.TrimLeft(node.Value, "+-")
	isDigit := func(i int) bool { return i < len(digits) && '0' <= digits[i] && digits[i] <= '9' }
	if isDigit(0) && json.Valid([]byte(node.Value)) {
		return []byte(node.Value)
	}
	var number any
	if isDigit(1) && digits[0] == '0' || node.Decode(&number) != nil {
		return nil
	}
	text, _ := json.Marshal(number)
	return text
}

// appendQuoted escapes only what JSON requires, so invalid UTF-8 survives.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for i := range len(text) {
		c := text[i]
		if short := strings.IndexByte("\"\\\n\r\t", c); short >= 0 {
			out = append(out, '\\', `"\nrt`[short])
		} else if c < ' ' {
			out = fmt.Appendf(out, `\u%04x`, c)
		} else {
			out = append(out, c)
		}
	}
	return append(out, '"')
}
