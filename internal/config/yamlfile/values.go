package yamlfile

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/batchyard/batchyard/internal/decode"
)

// maxValues and maxMergeDepth stop aliases that multiply or loop.
const (
	maxValues     = 500_000
	maxMergeDepth = 50
)

// Ignored stands for a value whose content does not matter. It is true if the file gives one.
type Ignored bool

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func follow(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (f *File) value(node *yaml.Node, target reflect.Value, path string) {
	node = follow(node)
	if f.budget -= 1 + len(node.Value)/64; f.budget < 0 || isNull(node) {
		return
	}
	if f.lines[path] == 0 {
		f.lines[path] = node.Line
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch tag := node.ShortTag(); {
	case target.Type() == reflect.TypeFor[Ignored]():
		target.SetBool(true)
	case !strings.HasPrefix(tag, "!!") || tag == "!!binary":
		f.Add(path, "has the tag %s, which means nothing here; quote a value that starts with '!'", tag)
	case isScalar(target):
		if node.Kind != yaml.ScalarNode {
			f.Add(path, "must be a single value; quote it if it holds ': ' or starts with '{' or '['")
		} else if err := setScalar(target, node, path); err != nil {
			f.Add(path, "%v", err)
		}
	case target.Kind() == reflect.Slice:
		f.list(node, target, path)
	case node.Kind != yaml.MappingNode:
		f.Add(path, "must hold keys with values, such as {name: value}")
	case target.Kind() == reflect.Map:
		f.dictionary(node, target, path)
	default:
		f.object(node, target, path)
	}
}

func (f *File) list(node *yaml.Node, target reflect.Value, path string) {
	if node.Kind != yaml.SequenceNode {
		f.Add(path, "must be a list, such as [first, second]")
		return
	}
	if f.budget -= len(node.Content); f.budget < 0 {
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		if isNull(follow(item)) {
			f.lines[itemPath] = item.Line
			f.Add(itemPath, "is empty; remove it, or quote it if it is text")
		}
		f.value(item, target.Index(i), itemPath)
	}
}

func (f *File) dictionary(node *yaml.Node, target reflect.Value, path string) {
	target.Set(reflect.MakeMap(target.Type()))
	for _, entry := range f.entries(node, path, func(key string) string { return key }, 0) {
		item, itemPath := reflect.New(target.Type().Elem()).Elem(), join(path, entry.key.Value)
		f.lines[itemPath] = entry.key.Line
		f.value(entry.value, item, itemPath)
		target.SetMapIndex(reflect.ValueOf(entry.key.Value).Convert(target.Type().Key()), item)
	}
}

func (f *File) object(node *yaml.Node, target reflect.Value, path string) {
	fields := map[string]field{}
	collectFields(target, fields)
	for _, entry := range f.entries(node, path, strings.ToLower, 0) {
		key := entry.key.Value
		known, found := fields[strings.ToLower(key)]
		switch {
		case found && !isNull(follow(entry.value)):
			f.lines[join(path, known.name)] = entry.key.Line
			f.value(entry.value, known.value, join(path, known.name))
		case found, path == "" && strings.HasPrefix(key, "x-"): // a place for anchors, as in Compose
		case len(f.Unknown) < maxProblems:
			f.Unknown = append(f.Unknown, Problem{Line: entry.key.Line, Path: join(path, key), Message: unknownKey(key, fields)})
		}
	}
}

func unknownKey(key string, fields map[string]field) string {
	var names []string
	for _, folded := range slices.Sorted(maps.Keys(fields)) {
		names = append(names, fields[folded].name)
	}
	if nearest := decode.Nearest(key, names); nearest != "" {
		return "unknown key; did you mean " + nearest + "?"
	}
	if len(names) <= 12 {
		return "unknown key; the keys here are " + strings.Join(names, ", ")
	}
	return "unknown key"
}

type field struct {
	name  string
	value reflect.Value
}

// collectFields lists a struct's tagged fields, with those of embedded structs, by lower-case name.
func collectFields(object reflect.Value, fields map[string]field) {
	for i := range object.NumField() {
		declared := object.Type().Field(i)
		switch name, _, _ := strings.Cut(declared.Tag.Get("json"), ","); {
		case name == "" && declared.Anonymous:
			collectFields(object.Field(i), fields)
		case name != "" && name != "-":
			fields[strings.ToLower(name)] = field{name, object.Field(i)}
		}
	}
}

type entry struct{ key, value *yaml.Node }

// entries lists a mapping's own entries, then those that its merge keys add.
// Keys are the same if fold makes them so.
func (f *File) entries(node *yaml.Node, path string, fold func(string) string, depth int) []entry {
	if f.budget -= 1 + len(node.Content)/2; f.budget < 0 || depth > maxMergeDepth {
		f.budget = -1
		return nil
	}
	var entries []entry
	var sources []*yaml.Node
	seen := map[string]int{}
	for position := 0; position < len(node.Content); position += 2 {
		key := follow(node.Content[position])
		value := node.Content[position+1]
		f.noteStrayKey(node, position, path)
		f.budget -= len(key.Value) / 64
		switch {
		case f.budget < 0:
			return nil
		case key.Kind != yaml.ScalarNode:
			f.addAt(key.Line, path, "has a key that is not text; quote a value that starts with '{'")
		case key.ShortTag() == "!!merge" && follow(value).Kind == yaml.SequenceNode:
			sources = append(sources, follow(value).Content...)
		case key.ShortTag() == "!!merge":
			sources = append(sources, value)
		case seen[fold(key.Value)] > 0:
			f.addAt(key.Line, join(path, key.Value), "is already set on line %d", seen[fold(key.Value)])
		default:
			seen[fold(key.Value)] = key.Line
			entries = append(entries, entry{key, value})
		}
	}
	for _, source := range sources {
		if follow(source).Kind != yaml.MappingNode {
			f.addAt(source.Line, path, "<< must refer to keys with values")
			continue
		}
		for _, merged := range f.entries(follow(source), path, fold, depth+1) {
			if name := fold(merged.key.Value); seen[name] == 0 {
				seen[name] = merged.key.Line
				entries = append(entries, merged)
			}
		}
	}
	return entries
}

// noteStrayKey is given the position of a key in a mapping's content.
func (f *File) noteStrayKey(mapping *yaml.Node, position int, path string) {
	explanation := strayKey(mapping, position)
	if explanation == "" || len(f.Doubts) == maxProblems {
		return
	}
	key := mapping.Content[position]
	f.Doubts = append(f.Doubts, Problem{Line: key.Line, Path: join(path, key.Value), Message: explanation})
}

// strayKey applies decode.StrayKey to the key at that position in a mapping's content.
func strayKey(mapping *yaml.Node, position int) string {
	if mapping.Style&yaml.FlowStyle == 0 || position == 0 {
		return ""
	}
	nodes := mapping.Content
	return decode.StrayKey(plainScalar(nodes[position-1]), plainScalar(nodes[position]), plainScalar(nodes[position+1]))
}

func plainScalar(node *yaml.Node) decode.PlainScalar {
	if node.Kind != yaml.ScalarNode || node.Style != 0 {
		return decode.PlainScalar{}
	}
	return decode.PlainScalar{Text: node.Value, Line: node.Line, Column: node.Column}
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
