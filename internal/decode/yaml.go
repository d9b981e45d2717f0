package decode

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/batchyard/batchyard/internal/decode/yamltree"
)

// yamlToJSON rewrites YAML as JSON of about limit bytes at most, so that one decoder reads both. It follows s, so
// that 007 stays as written where text is wanted. The warnings are of mistakes that the JSON would not show.
func yamlToJSON(text []byte, s *shape, limit int) (converted []byte, warnings []string, err error) {
	root, err := parseYAML(text)
	if err != nil {
		return nil, nil, err
	}
	w := jsonWriter{
		walker:   yamltree.Walker{MaxSteps: min(maxEntries, limit), MaxDepth: maxDepth},
		maxBytes: limit,
	}
	w.value(root, s, 0)
	if err := w.err(); err != nil {
		return nil, nil, err
	}
	// Stray text such as "Error: no such file" is YAML too, and must not start a default job.
	hasKeys := root.Kind == yaml.MappingNode && len(root.Content) > 0
	if hasKeys && !namesAField(w.rootEntries, s) {
		return nil, nil, fmt.Errorf("the request is not JSON, and as YAML it has no known field: it starts with %q",
			excerpt([]byte(root.Content[0].Value)))
	}
	return w.json, w.warnings, nil
}

func namesAField(entries []yamltree.Entry, s *shape) bool {
	return slices.ContainsFunc(entries, func(entry yamltree.Entry) bool {
		_, known := s.field([]byte(entry.Key.Value))
		return known
	})
}

// A jsonWriter writes a YAML tree as JSON. The first error ends the walk.
type jsonWriter struct {
	walker   yamltree.Walker
	maxBytes int

	json        []byte
	rootEntries []yamltree.Entry
	warnings    []string
	strayKeys   map[string]bool // those that have been warned of
}

// err says why the walk ended early, if it did.
func (w *jsonWriter) err() error {
	err := w.walker.Err()
	switch {
	case errors.Is(err, yamltree.ErrTooDeep):
		return errTooDeep
	case errors.Is(err, yamltree.ErrTooLarge):
		return fmt.Errorf("%w once its YAML aliases are expanded", ErrTooLarge)
	}
	return err
}

// value writes a node that lies depth levels down and is to be decoded as s.
func (w *jsonWriter) value(node *yaml.Node, s *shape, depth int) {
	node, ok := w.walker.Visit(node, depth)
	if !ok {
		return
	}
	if len(w.json)+len(node.Value) > w.maxBytes {
		w.walker.Stop(yamltree.ErrTooLarge)
		return
	}
	if s.kind == kindPointer {
		s = s.elem
	}
	switch node.Kind {
	case yaml.SequenceNode:
		w.list(node, s, depth)
	case yaml.MappingNode:
		w.mapping(node, s, depth)
	default:
		w.scalar(node, s.kind)
	}
}

func (w *jsonWriter) list(node *yaml.Node, s *shape, depth int) {
	w.json = append(w.json, '[')
	for i, item := range node.Content {
		if i > 0 {
			w.json = append(w.json, ',')
		}
		w.value(item, s.inner(""), depth+1)
	}
	w.json = append(w.json, ']')
}

func (w *jsonWriter) mapping(node *yaml.Node, s *shape, depth int) {
	// Repeated keys go into the JSON, where the decoder warns of them.
	entries := w.walker.Entries(node, depth, yamltree.AllowRepeats, w.stopAtFlaw)
	if depth == 0 {
		w.rootEntries = entries
	}
	w.json = append(w.json, '{')
	for i, entry := range entries {
		if w.walker.Err() != nil {
			return
		}
		// Among a struct's fields, a stray key gets the warning for an unknown one.
		if entry.CutFrom != "" && s.kind != kindStruct {
			w.warnOfStrayKey(entry)
		}
		if i > 0 {
			w.json = append(w.json, ',')
		}
		w.json = appendQuoted(w.json, entry.Key.Value)
		w.json = append(w.json, ':')
		w.value(entry.Value, s.inner(entry.Key.Value), depth+1)
	}
	w.json = append(w.json, '}')
}

// stopAtFlaw ends the walk at a flaw that JSON cannot express.
func (w *jsonWriter) stopAtFlaw(flaw yamltree.Flaw) {
	line := yamltree.Follow(flaw.Node).Line
	switch flaw.Kind {
	case yamltree.KeyNotText:
		w.walker.Stop(fmt.Errorf("the YAML key at line %d is not text; put quotes around a value that starts with {", line))
	case yamltree.MergeNotMapping:
		w.walker.Stop(fmt.Errorf("the YAML at line %d is merged with << but is not a mapping", line))
	}
}

// warnOfStrayKey warns once of each key, since a batch repeats a mistake in every job.
func (w *jsonWriter) warnOfStrayKey(entry yamltree.Entry) {
	key := entry.Key
	if w.strayKeys[key.Value] || len(w.warnings) == maxWarnings {
		return
	}
	if w.strayKeys == nil {
		w.strayKeys = map[string]bool{}
	}
	w.strayKeys[key.Value] = true
	w.warnings = append(w.warnings, fmt.Sprintf("line %d: %s", key.Line, ExplainStrayKey(key.Value, entry.CutFrom)))
}

// scalar writes a value for a field of the wanted kind. What is not null, a boolean or a number becomes text.
func (w *jsonWriter) scalar(node *yaml.Node, wanted kind) {
	text := node.Value
	tag := node.ShortTag()
	// A field that wants a boolean also takes yes and no, unless they are quoted.
	mayBeBool := tag == "!!bool" || wanted == kindBool && node.Style == 0
	switch {
	case tag == "!!null":
		w.json = append(w.json, "null"...)
		return
	case tag == "!!binary" && wanted != kindBytes:
		if err := node.Decode(&text); err != nil {
			w.walker.Stop(fmt.Errorf("the !!binary value at line %d is not base64", node.Line))
		}
	case wanted != kindText && wanted != kindPayload && wanted != kindBytes && wanted != kindTime:
		var truth bool
		if mayBeBool {
			if err := node.Decode(&truth); err == nil {
				w.json = strconv.AppendBool(w.json, truth)
				return
			}
		}
		if number := jsonNumber(node); number != nil {
			w.json = append(w.json, number...)
			return
		}
	}
	w.json = appendQuoted(w.json, text)
}

// jsonNumber returns nil for what is no number, for infinity, and for 010, which some read as 8 and some as 10.
func jsonNumber(node *yaml.Node) []byte {
	if tag := node.ShortTag(); tag != "!!int" && tag != "!!float" {
		return nil
	}
	digits := strings.TrimLeft(node.Value, "+-")
	isDigit := func(i int) bool { return i < len(digits) && '0' <= digits[i] && digits[i] <= '9' }
	if isDigit(0) && json.Valid([]byte(node.Value)) {
		return []byte(node.Value)
	}
	if isDigit(1) && digits[0] == '0' {
		return nil
	}
	var number any
	if err := node.Decode(&number); err != nil {
		return nil
	}
	text, _ := json.Marshal(number) // nil for infinity and NaN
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
