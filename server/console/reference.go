package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/batchyard/batchyard"
)

type referencePage struct {
	Description string
	Groups      []group
	Schemas     ordered[*schema]
	Error       message
	HasSession  bool // whether Send can act as the visitor
}

// A group is the routes that share one of the contract's tags.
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

// loadReference reads openapi.yaml when the reference is first shown.
var loadReference = sync.OnceValues(func() (referencePage, error) {
	var c contract
	if err := yaml.Unmarshal(batchyard.OpenAPI, &c); err != nil {
		return referencePage{}, fmt.Errorf("openapi.yaml: %w", err)
	}
	return referencePage{
		Description: c.Info.Description,
		Groups:      c.groups(),
		Schemas:     c.Components.Schemas,
		Error:       c.Components.Responses["Error"],
	}, nil
})

func (c *contract) groups() []group {
	routes := c.routes()
	var groups []group
	for _, tag := range c.Tags {
		g := group{Name: tag.Name, Description: tag.Description}
		for _, r := range routes {
			if slices.Contains(r.Tags, tag.Name) {
				g.Routes = append(g.Routes, r)
			}
		}
		groups = append(groups, g)
	}
	return groups
}

// methodOrder is the order in which the reference shows the operations of one path.
var methodOrder = []string{http.MethodPost, http.MethodPut, http.MethodGet, http.MethodPatch, http.MethodDelete}

func (c *contract) routes() []route {
	var routes []route
	for _, item := range c.Paths {
		for _, method := range methodOrder {
			if op, ok := item.Value.Operations[strings.ToLower(method)]; ok {
				op.Parameters = slices.Concat(item.Value.Parameters, op.Parameters)
				routes = append(routes, c.resolveRoute(method, item.Name, op))
			}
		}
	}
	return routes
}

func (c *contract) resolveRoute(method, path string, op operation) route {
	for i, p := range op.Parameters {
		op.Parameters[i] = resolve(p, p.Ref, c.Components.Parameters)
	}
	if body := op.RequestBody; body != nil {
		op.RequestBody = new(resolve(*body, body.Ref, c.Components.RequestBodies))
	}
	reply := op.Responses["200"]
	return route{operation: op, Method: method, Path: path, Reply: resolve(reply, reply.Ref, c.Components.Responses)}
}

// Example is the message's example as JSON, or "".
func (m message) Example() (string, error) { return exampleText(m.Content["application/json"].Example) }

// IsFile reports whether the message is a file's bytes, which cannot be typed.
func (m message) IsFile() bool {
	_, isFile := m.Content["application/octet-stream"]
	return isFile
}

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
	// Anyone may read the contract, even with the database down, so it is no error if the visitor is unknown.
	err = v.identify()
	identified := err == nil
	// The menu's links need a component, which is known only if the visitor has just one.
	if identified && len(v.Caller.Roles) == 1 {
		v.Component = v.Components()[0]
	}
	page.HasSession = identified && v.transport.token != ""
	return v.render(http.StatusOK, "reference", page)
}

// relayToAPI passes on a request from the reference, or an upload from the submit page,
// with the visitor's token, which no script can read.
func relayToAPI(v *visit) error {
	// CrossOriginProtection lets every GET through. Another origin's page cannot send the
	// script's header along with cookies, and a link cannot send it at all.
	if !v.scripted {
		return refuse(http.StatusForbidden, "This address is only for the console's own pages. Programs call /api/v1.")
	}
	request := v.request.Clone(v.ctx)
	// Routing ignores extra slashes, so /docs may not be the very start. Left in, it would lead back here.
	_, request.URL.Path, _ = strings.Cut(request.URL.Path, "/docs")
	_, request.URL.RawPath, _ = strings.Cut(request.URL.RawPath, "/docs")
	if v.transport.token != "" {
		request.Header.Set("Authorization", "Bearer "+v.transport.token)
	}
	v.transport.handler.ServeHTTP(v.reply, request)
	return nil
}
