package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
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
	transport inProcess
	name      string // of the batch or job in the path
	refresh   bool   // whether an open page is updating itself
	scripted  bool   // whether a page's script asks, and not the browser for a page to show

	Component string
	Caller    *api.Caller // nil until identified
	Query     url.Values
	Now       time.Time
}

func newVisit(w http.ResponseWriter, r *http.Request, apiHandler http.Handler) *visit {
	return &visit{
		reply: w, request: r, ctx: r.Context(), transport: inProcess{apiHandler, r, tokenOf(r)},
		name: chi.URLParam(r, "name"), refresh: r.Header.Get("X-Console-Refresh") != "", scripted: r.Header.Get("X-Console-Script") != "",
		Component: chi.URLParam(r, "component"), Query: r.URL.Query(), Now: time.Now(),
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

func (v *visit) identify() error {
	caller, err := read[api.Caller](v.api().GetMe(v.ctx))
	if err == nil {
		v.Caller = &caller
	}
	return err
}

// Components names those that the visitor has a role in.
func (v *visit) Components() []string { return slices.Sorted(maps.Keys(v.Caller.Roles)) }

// Role is the visitor's in the current component.
func (v *visit) Role() api.Role { return v.Caller.Roles[v.Component] }

// CanSubmit only decides what is offered and read. The API decides what is allowed.
func (v *visit) CanSubmit() bool { return auth.Covers(v.Role(), api.RoleSubmitter) }

// Base is where the component's pages are.
func (v *visit) Base() string { return "/console/" + v.Component }

// With gives this page's address with parameters, named and valued in turn, replaced. It starts from the first page.
func (v *visit) With(pairs ...string) string {
	query := maps.Clone(v.Query)
	query.Del("cursor")
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return (&url.URL{Path: v.request.URL.Path, RawQuery: query.Encode()}).String()
}

// Filtered reports whether the address narrows or pages its list.
func (v *visit) Filtered() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(v.Query)), func(values []string) bool { return values[0] != "" })
}

// parameter gives a query parameter as the generated client takes it.
func (v *visit) parameter(name string) *string { return optional(v.Query.Get(name)) }

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// These are more than anyone pastes. Larger requests go through the API.
const (
	maxSubmitBytes = 4 << 20
	maxActionBytes = 64 << 10
)

// parseChange reads a form only from a visitor who may send it, since forms are outside the API's memory budget.
func (v *visit) parseChange(limit int64) error {
	if !v.CanSubmit() {
		return refuse(http.StatusForbidden, "%s needs the role %s in component %s.", v.Caller.Name, api.RoleSubmitter, v.Component)
	}
	return v.parseForm(limit)
}

func (v *visit) parseForm(limit int64) error {
	v.request.Body = http.MaxBytesReader(v.reply, v.request.Body, limit)
	err := v.request.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge, "This form takes %d KiB at most. The command line takes more.", limit>>10)
	} else if err != nil {
		return refuse(http.StatusBadRequest, "The form could not be read: %v", err)
	}
	return nil
}

// A refusal is an error reply, the API's or the console's own.
type refusal struct {
	api.Status
	Advice string // shown after the API's words
}

func (r *refusal) Error() string { return r.Message }

func refuse(code int, format string, args ...any) *refusal {
	return &refusal{Status: api.Status{Code: code, Message: fmt.Sprintf(format, args...)}}
}

func asRefusal(err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	return refuse(http.StatusBadGateway, "The API's reply could not be read: %v", err)
}

// accepted passes on a 200, whose body the caller must close, and turns any other reply into a refusal.
func accepted(response *http.Response, err error) (*http.Response, error) {
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	refused := new(refusal)
	if err := json.NewDecoder(response.Body).Decode(&refused.Status); err != nil {
		return nil, err
	}
	return nil, refused
}

func read[V any](response *http.Response, err error) (value V, _ error) {
	if response, err = accepted(response, err); err != nil {
		return value, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&value)
	return value, err
}

// A listing is one page of a list. A filter that the API refuses is shown in place, where it can be corrected.
type listing[V any] struct {
	Rows    []V
	Next    string
	Problem *refusal
}

func readListing[V any](response *http.Response, err error) (listing[V], error) {
	rows, err := read[[]V](response, err)
	if err == nil {
		return listing[V]{Rows: rows, Next: response.Header.Get("X-Next-Cursor")}, nil
	}
	if refused := asRefusal(err); refused.Code == http.StatusUnprocessableEntity {
		return listing[V]{Problem: refused}, nil
	}
	return listing[V]{}, err
}
