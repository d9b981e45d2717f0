// Package yamltree parses YAML and walks the parser's tree: it follows aliases, applies merge keys (<<), finds
// repeated keys, and stops a text whose aliases multiply or loop. Requests and files are both read through it.
// They word their messages differently, so it says what it has found and leaves the wording to them.
package yamltree

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"
)

// ErrNoDocument is the error for a text with nothing but white space, comments and blank documents.
var ErrNoDocument = errors.New("there is no YAML document")

// A SecondDocumentError is the error for a text with more than one document.
type SecondDocumentError struct {
	Line int
}

func (e SecondDocumentError) Error() string {
	return fmt.Sprintf("a second YAML document starts at line %d", e.Line)
}

// Parse returns the root of the text's one document. It skips documents whose root isBlank, since a lone ---
// at the start or the end makes one. A syntax error is a *yaml.LoadError.
func Parse(text []byte, isBlank func(root *yaml.Node) bool) (*yaml.Node, error) {
	documents := yaml.NewDecoder(bytes.NewReader(text))
	next := func() (*yaml.Node, error) {
		var document yaml.Node
		err := documents.Decode(&document)
		return &document, err
	}
	return onlyDocument(next, isBlank)
}

// onlyDocument calls next until it gives io.EOF, and returns the root of the one document that is not blank.
func onlyDocument(next func() (*yaml.Node, error), isBlank func(root *yaml.Node) bool) (*yaml.Node, error) {
	var root *yaml.Node
	for {
		document, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if len(document.Content) == 0 || isBlank(document.Content[0]) {
			continue
		}
		if root != nil {
			return nil, SecondDocumentError{Line: document.Line}
		}
		root = document.Content[0]
	}
	if root == nil {
		return nil, ErrNoDocument
	}
	return root, nil
}

// Follow returns the node that an alias refers to, and any other node as it is.
func Follow(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether the node is null or ~, or has no value at all.
func IsNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}
