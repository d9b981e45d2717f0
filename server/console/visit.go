package console

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
)

// A visit is one request to the console. Templates see its exported fields and methods.
type visit struct {
	reply     http.ResponseWriter
	request   *http.Request
	ctx       context.Context
	backend   Backend
	transport apiTransport
	name      string // of the batch, job or schedule in the path
	refresh   bool   // whether an open page is updating itself
	scripted  bool   // whether the request comes from a page's script, and not from the browser's navigation
	viewOnly  bool   // whether what the page shows is another's, which the visitor may only view

	shownVersion string // of the open page's section, in a live update

	Component string
	Caller    *api.Caller // nil until identified
	Paused    *api.Pause  // nil unless the page has found the component paused
	Query     url.Values
	Now       time.Time
}

func newVisit(w http.ResponseWriter, r *http.Request, backend Backend) *visit {
	return &visit{
		reply:     w,
		request:   r,
		ctx:       r.Context(),
		backend:   backend,
		transport: apiTransport{handler: backend.API, visitor: r, token: tokenOf(r)},
		name:      chi.URLParam(r, "name"),
		refresh:   r.Header.Get("X-Console-Refresh") != "",
		scripted:  r.Header.Get("X-Console-Script") != "",

		shownVersion: r.Header.Get("X-Console-Version"),

		Component: chi.URLParam(r, "component"),
		Query:     r.URL.Query(),
		Now:       time.Now(),
	}
}

// api gives a client for the visit's component, or for the default one.
func (v *visit) api() *api.Client {
	base := "/api/v1/"
	if v.Component != "" {
		base = "/components/" + v.Component + base
	}
	return &api.Client{Server: base, Client: v.transport}
}

func (v *visit) mayReusePods() bool { return v.backend.MayReusePods(v.request, v.Component) }

func (v *visit) providers() []auth.Provider { return v.backend.Providers(v.request) }

// identify asks the API who the visitor is.
func (v *visit) identify() error {
	caller, err := read[api.Caller](v.api().GetMe(v.ctx))
	if err != nil {
		return err
	}
	v.Caller = &caller
	return nil
}

// Components names those that the visitor has a role in.
func (v *visit) Components() []string { return slices.Sorted(maps.Keys(v.Caller.Roles)) }

// Role is the visitor's in the current component.
func (v *visit) Role() api.Role { return v.Caller.Roles[v.Component] }

// Base is where the component's pages are.
func (v *visit) Base() string { return "/console/" + v.Component }

// With gives this page's address with some parameters replaced, as in With("phase", "Failed", "reason", "").
// An empty value removes its parameter. The cursor is dropped unless it is given, so the link leads to the first page.
func (v *visit) With(pairs ...string) string {
	query := maps.Clone(v.Query)
	query.Del("cursor")
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	address := url.URL{Path: v.request.URL.Path, RawQuery: query.Encode()}
	return address.String()
}

// Filtered reports whether the address narrows or pages its list.
func (v *visit) Filtered() bool {
	for _, values := range v.Query {
		if values[0] != "" {
			return true
		}
	}
	return false
}

// parameter gives a query parameter as the generated client takes it.
func (v *visit) parameter(name string) *string { return optional(v.Query.Get(name)) }

// offset reads the cursor of a list that the console pages itself, with pageOf. A damaged one leads to the first page.
func (v *visit) offset() int {
	offset, _ := strconv.Atoi(v.Query.Get("cursor"))
	return max(0, offset)
}

// optional gives nil for empty text, which makes the generated client leave the parameter out.
func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
