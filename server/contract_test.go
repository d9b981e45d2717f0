package server

import (
	"maps"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard"
)

func TestTablesFollowTheContract(t *testing.T) {
	contract, err := openapi3.NewLoader().LoadFromData(batchyard.OpenAPI)
	if err != nil {
		t.Fatal(err)
	}
	ungranted := maps.Clone(grants)
	named := map[string]bool{}
	for pattern, item := range contract.Paths.Map() {
		for method, operation := range item.Operations() {
			if ungranted[route{method, pattern}].role == "" {
				t.Errorf("%s %s has no grant", method, pattern)
			}
			delete(ungranted, route{method, pattern})
			input := changeInputs[route{method, pattern}]
			if input.body != (operation.RequestBody != nil) {
				t.Errorf("changeInputs is wrong about the body of %s %s", method, pattern)
			}
			for _, ref := range operation.Parameters {
				parameter := ref.Value
				if parameter.In != openapi3.ParameterInQuery {
					continue
				}
				named[parameter.Name] = true
				if parameter.Schema.Value.Type.Is("boolean") != slices.Contains(booleanParameters, parameter.Name) {
					t.Errorf("booleanParameters is wrong about %s", parameter.Name)
				}
				if method != "GET" && !slices.Contains(input.parameters, parameter.Name) {
					t.Errorf("changeInputs lacks %s for %s", parameter.Name, pattern)
				}
			}
		}
	}
	if len(ungranted) > 0 {
		t.Errorf("grants for routes that do not exist: %v", ungranted)
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(named)), slices.Sorted(slices.Values(allParameters))); diff != "" {
		t.Errorf("parameters differ from the contract's:\n%s", diff)
	}
}
