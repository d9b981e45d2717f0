package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-chi/chi/v5"

	"github.com/batchyard/batchyard"
)

// Contract is openapi.yaml, made strict: an object may have no field that it does not name.
var Contract = sync.OnceValue(func() *openapi3.T {
	loader := openapi3.NewLoader()
	contract, err := loader.LoadFromData(batchyard.OpenAPI)
	if err != nil {
		panic(fmt.Sprintf("openapi.yaml: %v", err))
	}
	if err := contract.Validate(loader.Context); err != nil {
		panic(fmt.Sprintf("openapi.yaml: %v", err))
	}
	for _, schema := range contract.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	return contract
})

// routes finds the contract's path pattern for a request. Its handlers are never called.
var routes = sync.OnceValue(func() *chi.Mux {
	mux := chi.NewRouter()
	for pattern, item := range Contract().Paths.Map() {
		for method := range item.Operations() {
			mux.Method(method, pattern, http.NotFoundHandler())
		}
	}
	return mux
})

// checkContract checks a reply of the API against what the contract says of the request's route.
func checkContract(request *http.Request, reply Reply) error {
	_, rest, inAPI := strings.Cut(path.Clean(request.URL.EscapedPath()), "/api/v1")
	if !inAPI || request.Method == http.MethodOptions || request.Method == http.MethodHead {
		return nil
	}
	pattern := routes().Find(chi.NewRouteContext(), request.Method, rest)
	if pattern == "" {
		// A route that the contract lacks must be answered with an error.
		return CheckSchema("Status", reply.Body)
	}
	if reply.Header.Get("Content-Type") == "application/x-ndjson" {
		for line := range bytes.Lines(reply.Body) {
			if err := CheckSchema("JobResult", line); err != nil {
				return err
			}
		}
		return nil
	}
	item := Contract().Paths.Value(pattern)
	route := &routers.Route{
		Spec:      Contract(),
		Path:      pattern,
		PathItem:  item,
		Method:    request.Method,
		Operation: item.GetOperation(request.Method),
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 reply.Code,
		Header:                 reply.Header,
		Body:                   io.NopCloser(bytes.NewReader(reply.Body)),
		Options:                &openapi3filter.Options{IncludeResponseStatus: true},
	})
}

// CheckSchema checks JSON against one of the contract's schemas.
func CheckSchema(name string, text []byte) error {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	return Contract().Components.Schemas[name].Value.VisitJSON(value)
}
