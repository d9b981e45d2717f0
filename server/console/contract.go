package console

import (
	"path"

	"go.yaml.in/yaml/v4"
)

// A contract is what the reference shows of openapi.yaml. Unlike OpenAPI libraries, it keeps the file's order.
type contract struct {
	Info       struct{ Description string }
	Tags       []struct{ Name, Description string }
	Paths      ordered[pathItem]
	Components struct {
		Parameters    map[string]parameter
		RequestBodies map[string]message `yaml:"requestBodies"`
		Responses     map[string]message
		Schemas       ordered[*schema]
	}
}

type pathItem struct {
	Parameters []parameter
	Operations map[string]operation `yaml:",inline"`
}

type operation struct {
	ID                   string `yaml:"operationId"`
	Summary, Description string
	Tags                 []string
	Parameters           []parameter
	RequestBody          *message `yaml:"requestBody"`
	Responses            map[string]message
}

type parameter struct {
	Ref                            reference `yaml:"$ref"`
	Name, In, Description, Example string
	Required                       bool
	Schema                         *schema
}

// A message is a request's body or a reply.
type message struct {
	Ref         reference `yaml:"$ref"`
	Description string
	Content     map[string]struct {
		Schema  *schema
		Example any
	}
}

type schema struct {
	Ref                       reference `yaml:"$ref"`
	Type, Format, Description string
	Nullable                  bool
	Enum, Required            []string
	Items                     *schema
	Values                    *schema   `yaml:"additionalProperties"`
	AllOf                     []*schema `yaml:"allOf"`
	AnyOf                     []*schema `yaml:"anyOf"`
	Properties                ordered[*schema]
	Example                   any
}

// A reference is the value of a $ref, such as #/components/schemas/JobStatus.
type reference string

// Name is the key under `components` that the reference points to.
func (r reference) Name() string { return path.Base(string(r)) }

// resolve follows the reference, if there is one.
func resolve[V any](value V, ref reference, shared map[string]V) V {
	if ref == "" {
		return value
	}
	return shared[ref.Name()]
}

// An ordered is a YAML mapping that keeps the order of its keys.
type ordered[V any] []entry[V]

type entry[V any] struct {
	Name  string
	Value V
}

// UnmarshalYAML reads a mapping node, whose content alternates between keys and values.
func (o *ordered[V]) UnmarshalYAML(mapping *yaml.Node) error {
	entries := make(ordered[V], len(mapping.Content)/2)
	for i := range entries {
		key := mapping.Content[2*i]
		value := mapping.Content[2*i+1]
		entries[i].Name = key.Value
		if err := value.Decode(&entries[i].Value); err != nil {
			return err
		}
	}
	*o = entries
	return nil
}
