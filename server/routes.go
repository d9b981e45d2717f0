package server

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/batchyard/batchyard"
	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/server/console"
)

var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

func (s *Server) apiRoutes() *chi.Mux {
	mux := newMux()
	api.HandlerWithOptions(s, api.ChiServerOptions{BaseRouter: mux.With(s.authorise), ErrorHandlerFunc: badParameter})
	return mux
}

// siteRoutes are those outside /api/v1. They need no token, so they show no batch or job but through the API.
func (s *Server) siteRoutes() *chi.Mux {
	mux := newMux()
	mux.Get("/healthz", func(_ http.ResponseWriter, r *http.Request) { callOf(r).acknowledge(nil, "alive") })
	mux.Get("/readyz", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-s.draining:
			callOf(r).fail(errDraining)
		default:
			callOf(r).acknowledge(s.store.Ping(r.Context()), "ready")
		}
	})
	mux.Get("/metrics", s.metricsRoute())
	mux.Get("/openapi.yaml", func(_ http.ResponseWriter, r *http.Request) {
		callOf(r).send(http.StatusOK, "application/yaml; charset=utf-8", batchyard.OpenAPI)
	})
	// The console's own calls come in at the same address as its visitor did.
	console.Mount(mux, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.ComponentHandler(callOf(r).portOf).ServeHTTP(w, r)
	}))
	return mux
}

func newMux() *chi.Mux {
	mux := chi.NewMux()
	noRoute := func(_ http.ResponseWriter, r *http.Request) {
		c := callOf(r)
		allowed := strings.Join(slices.DeleteFunc(slices.Clone(methods), func(method string) bool {
			return !mux.Match(chi.NewRouteContext(), method, c.routing.RoutePath)
		}), ", ")
		if allowed == "" {
			c.fail(refuse(http.StatusNotFound, "no route is at %.200q; /openapi.yaml lists them", r.URL.Path))
			return
		}
		c.Header().Set("Allow", allowed)
		c.fail(refuse(http.StatusMethodNotAllowed, "%.200q takes %s, not %.20s", r.URL.Path, allowed, r.Method))
	}
	mux.NotFound(noRoute)
	mux.MethodNotAllowed(noRoute)
	return mux
}

// dispatch finds the component that a request is for, and passes on the rest of its path.
func (s *Server) dispatch(_ http.ResponseWriter, r *http.Request) {
	c, path := callOf(r), tidyPath(r.URL.Path)
	name, rest := cmp.Or(c.portOf, c.policy.config.DefaultComponent), path
	if named, ok := strings.CutPrefix(path, "/components/"); ok {
		name, _, _ = strings.Cut(named, "/")
		rest = named[len(name):]
	}
	rest, inAPI := strings.CutPrefix(rest, "/api/v1")
	if !inAPI || !strings.HasPrefix(rest, "/") {
		if c.routing.RoutePath = path; r.Method == http.MethodHead {
			c.routing.RouteMethod = http.MethodGet
		}
		if err := c.checkHost(); err != nil {
			c.fail(err)
			return
		}
		s.site.ServeHTTP(c, r)
		c.route = c.routing.RoutePattern()
		return
	}
	if err := checkNames(r.URL.Path); err != nil {
		c.fail(err)
		return
	}
	if c.reaches(name) {
		c.component = c.policy.config.Component(name)
	}
	c.routing.RoutePath = rest
	s.api.ServeHTTP(c, r)
}

// reaches reports whether the address that the call came in on serves a component.
func (c *call) reaches(component string) bool { return c.portOf == "" || c.portOf == component }

// tidyPath drops doubled and trailing slashes. It leaves dots, which match no route.
func tidyPath(path string) string {
	for strings.Contains(path, "//") {
		path = strings.ReplaceAll(path, "//", "/")
	}
	return cmp.Or(strings.TrimSuffix(path, "/"), "/")
}

func badParameter(_ http.ResponseWriter, r *http.Request, err error) {
	c := callOf(r)
	if repeated, ok := errors.AsType[*api.TooManyValuesForParamError](err); ok {
		c.fail(invalid(repeated.ParamName, "is given more than once"))
		return
	}
	malformed, ok := errors.AsType[*api.InvalidParamFormatError](err)
	if !ok {
		c.fail(refuse(http.StatusUnprocessableEntity, "%v", err))
		return
	}
	name := malformed.ParamName
	switch values := r.URL.Query()[name]; {
	case c.routing.URLParam(name) != "":
		c.fail(refuse(http.StatusNotFound, "%.100q is not the name of a job or a batch", c.routing.URLParam(name)))
	case len(values) == 0:
		c.fail(invalid(name, "must not be empty"))
	case len(values) > 1:
		c.fail(invalid(name, "is given more than once"))
	case slices.Contains(switches, name):
		c.fail(invalid(name, "must be true or false, not %.100q", values[0]))
	default:
		c.fail(invalid(name, "must be a whole number, not %.100q", values[0]))
	}
}
