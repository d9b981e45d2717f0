package yamltree

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// An Entry is a key of a mapping, with its value.
type Entry struct {
	Key   *yaml.Node // a scalar
	Value *yaml.Node // may be an alias
	// CutFrom is the value before the key, if the key is a StrayKey.
	CutFrom string
}

// A KeyRule says what to do with keys that a mapping has more than once.
type KeyRule int

const (
	// AllowRepeats lists every one of a mapping's own entries, for the caller to choose between.
	AllowRepeats KeyRule = iota
	// Unique lists only the first entry with a key, and reports the others.
	Unique
	// UniqueInAnyCase is Unique, where keys that differ only in case are the same.
	UniqueInAnyCase
)

// identity is equal for keys that the rule takes to be the same.
func (r KeyRule) identity(key *yaml.Node) string {
	if r == UniqueInAnyCase {
		return strings.ToLower(key.Value)
	}
	return key.Value
}

// A FlawKind is a sort of mistake in a mapping that the parser accepts.
type FlawKind int

const (
	// KeyNotText is a key that is a list or a mapping, as in {{name}}. Its entry is left out.
	KeyNotText FlawKind = iota
	// RepeatedKey is a key that the KeyRule forbids. Its entry is left out.
	RepeatedKey
	// MergeNotMapping is something after << that is not a mapping. It is left out.
	MergeNotMapping
	// StrayKey is a key that a comma has cut off the value before it: YAML reads {cpu: 0,5} as
	// {cpu: 0, 5: null}. It may be meant, so its entry stays.
	StrayKey
)

// A Flaw is one mistake in a mapping.
type Flaw struct {
	Kind FlawKind
	// Node is the key, or with MergeNotMapping what was to be merged, which may be an alias.
	Node *yaml.Node
	// FirstLine is where a RepeatedKey was first given.
	FirstLine int
	// CutFrom is the value before a StrayKey.
	CutFrom string
}

// Entries lists the entries of a mapping that lies depth levels down: first its own, then those that it merges in.
// Its own keys win over merged ones, and an earlier merge wins over a later one. Flaws go to report, which may
// Stop the walk. The list is empty if the walk has ended.
func (w *Walker) Entries(mapping *yaml.Node, depth int, rule KeyRule, report func(Flaw)) []Entry {
	entries, sources := w.ownEntries(mapping, depth, rule, report)
	if len(sources) == 0 {
		return entries
	}
	taken := map[string]bool{}
	for _, entry := range entries {
		taken[rule.identity(entry.Key)] = true
	}
	for _, written := range sources {
		source, ok := w.Visit(written, depth+1)
		if !ok {
			return nil
		}
		if source.Kind != yaml.MappingNode {
			report(Flaw{Kind: MergeNotMapping, Node: written})
			continue
		}
		for _, entry := range w.Entries(source, depth+1, rule, report) {
			if key := rule.identity(entry.Key); !taken[key] {
				taken[key] = true
				entries = append(entries, entry)
			}
		}
	}
	if w.err != nil {
		return nil
	}
	return entries
}

// ownEntries separates the entries that are written in a mapping from the sources that its << keys name.
func (w *Walker) ownEntries(mapping *yaml.Node, depth int, rule KeyRule, report func(Flaw)) ([]Entry, []*yaml.Node) {
	var entries []Entry
	var sources []*yaml.Node
	firstLines := map[string]int{}
	for position := 0; position < len(mapping.Content); position += 2 {
		key, ok := w.Visit(mapping.Content[position], depth)
		if !ok {
			return nil, nil
		}
		entry := Entry{Key: key, Value: mapping.Content[position+1], CutFrom: cutFrom(mapping, position)}
		if entry.CutFrom != "" {
			report(Flaw{Kind: StrayKey, Node: key, CutFrom: entry.CutFrom})
		}
		identity := rule.identity(key)
		switch {
		case key.Kind != yaml.ScalarNode:
			report(Flaw{Kind: KeyNotText, Node: key})
		case key.ShortTag() == "!!merge":
			sources = append(sources, w.mergeSources(entry.Value)...)
		case rule == AllowRepeats:
			entries = append(entries, entry)
		case firstLines[identity] > 0:
			report(Flaw{Kind: RepeatedKey, Node: key, FirstLine: firstLines[identity]})
		default:
			firstLines[identity] = key.Line
			entries = append(entries, entry)
		}
	}
	if w.err != nil {
		return nil, nil
	}
	return entries, sources
}

// mergeSources takes the value of a << key, which is one source or a list of them.
func (w *Walker) mergeSources(value *yaml.Node) []*yaml.Node {
	list := value
	if w.MergeListAliases {
		list = Follow(value)
	}
	if list.Kind == yaml.SequenceNode {
		return list.Content
	}
	return []*yaml.Node{value}
}

// cutFrom returns the value before the key at that position in a mapping's content if the key is a StrayKey, or else "".
func cutFrom(mapping *yaml.Node, position int) string {
	if mapping.Style&yaml.FlowStyle == 0 || position == 0 {
		return ""
	}
	before := mapping.Content[position-1]
	key := mapping.Content[position]
	value := mapping.Content[position+1]
	allPlain := isPlain(before) && isPlain(key) && isPlain(value)
	if !allPlain || before.Line != key.Line || value.Value != "" {
		return ""
	}
	// The parser does not say whether the key had a colon, but it places an empty value at the comma or brace
	// that follows. A key that is empty on purpose, as in {A: 1, B: }, leaves room for a colon and a space.
	keyEnd := key.Column + utf8.RuneCountInString(key.Value)
	if value.Line == key.Line && value.Column >= keyEnd+len(": ") {
		return ""
	}
	return before.Value
}

// isPlain reports whether the node is a scalar with no quotes and no tag.
func isPlain(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Style == 0 }
