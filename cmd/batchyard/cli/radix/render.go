package radix

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v4"
)

// Text that a YAML 1.1 reader, such as Helm's, would take for a boolean or a number.
var misreadWhenPlain = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|[\d:]+)$`)

// render goes by way of JSON, which is what Kubernetes' types are tagged for.
func render(components []component) ([]byte, error) {
	document := struct {
		DefaultComponent string      `json:"defaultComponent"`
		Components       []component `json:"components"`
	}{DefaultComponent: components[0].Name, Components: components}
	text, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	tidy(&root)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(&root); err != nil {
		return nil, err
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// tidy turns JSON's style into YAML's, and drops the keys that say nothing.
func tidy(node *yaml.Node) {
	if !misreadWhenPlain.MatchString(node.Value) {
		node.Style = 0
	}
	for _, child := range node.Content {
		tidy(child)
	}
	if node.Kind != yaml.MappingNode {
		return
	}
	var content []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		value := pair[1]
		isEmptyMapping := value.Kind == yaml.MappingNode && len(value.Content) == 0
		isEmpty := value.Tag == "!!null" || isEmptyMapping
		// Even an empty emptyDir says what kind of volume it is.
		if !isEmpty || key.Value == "emptyDir" {
			content = append(content, key, value)
		}
	}
	node.Content = content
}
