package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/batchyard/batchyard"
)

type referencePage struct {
	Description string
	Groups      []group
	Schemas     ordered[*schema]
	Error       message
}

type group struct {
	Name, Description string
	Routes            []route
}

// A route is an operation with its references resolved.
type route struct {
	operation
	Method, Path string
	Reply        message
}

var loadReference = sync.OnceValues(func() (referencePage, error) {
	var c contract
	if err := yaml.Unmarshal(batchyard.OpenAPI, &c); err != nil {
		return referencePage{}, fmt.Errorf("openapi.yaml: %w", err)
	}
	page := referencePage{Description: c.Info.Description, Schemas: c.Components.Schemas, Error: c.Components.Responses["Error"]}
	routes := c.routes()
	for _, tag := range c.Tags {
		page.Groups = append(page.Groups, group{tag.Name, tag.Description,
			slices.DeleteFunc(slices.Clone(routes), func(r route) bool { return !slices.Contains(r.Tags, tag.Name) })})
	}
	return page, nil
})

func (c *contract) routes() (routes []route) {
	for _, item := range c.Paths {
		for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			o, ok := item.Value.Operations[strings.ToLower(method)]
			if !ok {
				continue
			}
			o.Parameters = slices.Concat(item.Value.Parameters, o.Parameters)
			for i, p := range o.Parameters {
				o.Parameters[i] = resolve(p, p.Ref, c.Components.Parameters)
			}
			if body := o.RequestBody; body != nil {
				o.RequestBody = new(resolve(*body, body.Ref, c.Components.RequestBodies))
			}
			reply := o.Responses["200"]
			routes = append(routes, route{o, method, item.Name, resolve(reply, reply.Ref, c.Components.Responses)})
		}
	}
	return routes
}

// Example is the message's example as JSON, or "".
func (m message) Example() (string, error) { return exampleText(m.Content["application/json"].Example) }

// ExampleText is the schema's example as JSON, or "".
func (s *schema) ExampleText() (string, error) { return exampleText(s.Example) }

func exampleText(example any) (string, error) {
	if example == nil {
		return "", nil
	}
	text, err := json.MarshalIndent(example, "", "  ")
	return string(text), err
}

// Requires reports whether a field must be present.
func (s *schema) Requires(field string) bool { return slices.Contains(s.Required, field) }

func showReference(v *visit) error {
	page, err := loadReference()
	if err != nil {
		return err
	}
	// Anyone may read the contract, even with the database down. With one component, the menu can stay.
	if v.identify() == nil && len(v.Caller.Roles) == 1 {
		v.Component = v.Components()[0]
	}
	return v.render(http.StatusOK, "reference", page)
}
