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
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/runner/protocol"
	"github.com/batchyard/batchyard/internal/shortjobs"
	"github.com/batchyard/batchyard/server/console"
)

// methods are those that some route takes.
var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

// apiRoutes are those of openapi.yaml, with paths relative to /api/v1.
func (s *Server) apiRoutes() *chi.Mux {
	mux := newMux()
	api.HandlerWithOptions(s, api.ChiServerOptions{BaseRouter: mux.With(s.authorise), ErrorHandlerFunc: badParameter})
	return mux
}

// siteRoutes are those outside /api/v1. They need no token, so they may show a batch or a job only by calling the API.
func (s *Server) siteRoutes() *chi.Mux {
	mux := newMux()
	mux.Get("/healthz", getHealth)
	mux.Get("/readyz", s.getReadiness)
	mux.Get("/metrics", s.metricsRoute())
	mux.Get("/openapi.yaml", getContract)
	console.Mount(mux, console.Backend{
		// The console calls the API as if at the address that its visitor used.
		// Otherwise the console on one component's port would reach the other components.
		API: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.ComponentHandler(callOf(r).portOf).ServeHTTP(w, r)
		}),
		MayReusePods: s.mayReusePods,
		Providers:    func(r *http.Request) []auth.Provider { return callOf(r).policy.authenticator.Providers() },
		LogFault:     func(r *http.Request, err error) { callOf(r).fault = err },
	})
	return mux
}

// mayReusePods tells the console whether a request with reusePods would be accepted in a component.
func (s *Server) mayReusePods(r *http.Request, name string) bool {
	component := callOf(r).policy.config.Component(name)
	return component != nil && shortjobs.ComponentAllowsReuse(component.Revision) && s.runnerObstacle(name) == ""
}

func getHealth(_ http.ResponseWriter, r *http.Request) {
	callOf(r).acknowledge(nil, "alive")
}

func (s *Server) getReadiness(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	select {
	case <-s.draining:
		c.fail(errDraining)
	default:
		err := s.store.Ping(r.Context())
		c.acknowledge(err, "ready")
	}
}

func getContract(_ http.ResponseWriter, r *http.Request) {
	callOf(r).send(http.StatusOK, "application/yaml; charset=utf-8", batchyard.OpenAPI)
}

// newMux makes a router whose 404 and 405 replies have the same JSON form as every other error.
func newMux() *chi.Mux {
	mux := chi.NewMux()
	noRoute := func(_ http.ResponseWriter, r *http.Request) {
		c := callOf(r)
		allowed := strings.Join(allowedMethods(mux, c.routing.RoutePath), ", ")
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

func allowedMethods(mux *chi.Mux, path string) []string {
	var allowed []string
	for _, method := range methods {
		if mux.Match(chi.NewRouteContext(), method, path) {
			allowed = append(allowed, method)
		}
	}
	return allowed
}

// dispatch passes a request to the API's router, the routes of runners, or else the site's router.
func (s *Server) dispatch(_ http.ResponseWriter, r *http.Request) {
	c := callOf(r)
	path := tidyPath(r.URL.Path)
	component, rest := splitComponent(path, cmp.Or(c.portOf, c.policy.config.DefaultComponent))
	routePath, inAPI := strings.CutPrefix(rest, "/api/v1")
	if inAPI && strings.HasPrefix(routePath, "/") {
		s.serveAPI(c, r, component, routePath)
		return
	}
	if strings.HasPrefix(rest, protocol.PathPrefix) {
		s.serveRunner(c, component, rest)
		return
	}
	s.serveSite(c, r, path)
}

// splitComponent takes /components/NAME off the front of a path. A path without it is for the fallback component.
func splitComponent(path, fallback string) (component, rest string) {
	named, ok := strings.CutPrefix(path, "/components/")
	if !ok {
		return fallback, path
	}
	component, _, _ = strings.Cut(named, "/")
	return component, named[len(component):]
}

func (s *Server) serveAPI(c *call, r *http.Request, component, routePath string) {
	if err := checkBlankNames(r.URL.Path); err != nil {
		c.fail(err)
		return
	}
	// An unknown component is left nil. It is refused later, once the caller has been identified.
	if c.reaches(component) {
		c.component = c.policy.config.Component(component)
	}
	c.routing.RoutePath = routePath
	s.api.ServeHTTP(c, r)
}

func (s *Server) serveSite(c *call, r *http.Request, path string) {
	c.routing.RoutePath = path
	if r.Method == http.MethodHead {
		c.routing.RouteMethod = http.MethodGet
	}
	if err := c.checkHost(); err != nil {
		c.fail(err)
		return
	}
	s.site.ServeHTTP(c, r)
	c.route = c.routing.RoutePattern()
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

// badParameter answers a request whose parameters the generated code could not parse, in the API's own words.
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
	inPath := c.routing.URLParam(name)
	values := r.URL.Query()[name]
	switch {
	case inPath != "":
		c.fail(refuse(http.StatusNotFound, "%.100q is not the name of a job or a batch", inPath))
	case len(values) == 0:
		c.fail(invalid(name, "must not be empty"))
	case len(values) > 1:
		c.fail(invalid(name, "is given more than once"))
	case slices.Contains(booleanParameters, name):
		c.fail(invalid(name, "must be true or false, not %.100q", values[0]))
	default:
		c.fail(invalid(name, "must be a whole number, not %.100q", values[0]))
	}
}
