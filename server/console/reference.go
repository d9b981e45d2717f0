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
	HasSession  bool // whether Send can act as the visitor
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
	identified := v.identify() == nil
	if identified && len(v.Caller.Roles) == 1 {
		v.Component = v.Components()[0]
	}
	page.HasSession = identified && v.transport.token != ""
	return v.render(http.StatusOK, "reference", page)
}

// relayToAPI passes on a request from the reference with the visitor's token, which no script can read.
func relayToAPI(v *visit) error {
	// CrossOriginProtection lets every GET through. Another origin's page cannot send the
	// script's header along with cookies, and a link cannot send it at all.
	if !v.scripted {
		return refuse(http.StatusForbidden, "This address is only for the Send buttons of /docs. Programs call /api/v1.")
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
