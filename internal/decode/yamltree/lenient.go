package yamltree

import (
	"bytes"

	yamlv3 "go.yaml.in/yaml/v3"
	"go.yaml.in/yaml/v4"
)

// ParseLenient is Parse with the grammar of version 3 of the library, which is the grammar of requests.
//
// Neither version takes all that the other does, so neither can replace the other without breaking
// something that works. Version 4 refuses [cat, -] and a comment straight after a quote, which requests
// may hold. Version 3 refuses {webhook: http://host/?a=1}, which a configuration may hold.
func ParseLenient(text []byte, isBlank func(root *yaml.Node) bool) (*yaml.Node, error) {
	documents := yamlv3.NewDecoder(bytes.NewReader(text))
	anchors := convertedAnchors{}
	next := func() (*yaml.Node, error) {
		var document yamlv3.Node
		if err := documents.Decode(&document); err != nil {
			return nil, err
		}
		return anchors.convert(&document), nil
	}
	return onlyDocument(next, isBlank)
}

// convertedAnchors holds the new form of each node that an alias may refer to.
type convertedAnchors map[*yamlv3.Node]*yaml.Node

// convert turns a tree of version 3 into one of version 4. It takes the old
// tree apart as it goes, so that a large request is not in memory twice.
func (anchors convertedAnchors) convert(old *yamlv3.Node) *yaml.Node {
	node := &yaml.Node{
		Kind:    yaml.Kind(old.Kind),
		Style:   yaml.Style(old.Style),
		Tag:     old.Tag,
		Value:   old.Value,
		Anchor:  old.Anchor,
		Alias:   anchors[old.Alias], // an anchor always comes before its aliases
		Content: make([]*yaml.Node, len(old.Content)),
		Line:    old.Line,
		Column:  old.Column,
	}
	if old.Anchor != "" {
		anchors[old] = node
	}
	for i, child := range old.Content {
		node.Content[i] = anchors.convert(child)
		old.Content[i] = nil
	}
	return node
}
