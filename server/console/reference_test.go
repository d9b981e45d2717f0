package console

import (
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/batchyard/batchyard"
)

// The reference has its own reader of openapi.yaml. Folded text, quoted scalars and
// numbers in examples must come out as they do for an OpenAPI library.
func TestReferenceReadsTheContractAsAnOpenAPILibraryDoes(t *testing.T) {
	page, err := loadReference()
	if err != nil {
		t.Fatal(err)
	}
	want, err := openapi3.NewLoader().LoadFromData(batchyard.OpenAPI)
	if err != nil {
		t.Fatal(err)
	}
	expectSame := func(what, got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("%s: got %q, want %q", what, got, want)
		}
	}
	asText := func(example any) string {
		t.Helper()
		text, err := exampleText(example)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}

	expectSame("the introduction", page.Description, want.Info.Description)
	for _, g := range page.Groups {
		for _, r := range g.Routes {
			wanted := want.Paths.Value(r.Path).GetOperation(r.Method)
			expectSame("the description of "+r.ID, r.Description, wanted.Description)
			if r.RequestBody != nil && !r.RequestBody.IsFile() {
				example := r.RequestBody.Content["application/json"].Example
				wantedExample := wanted.RequestBody.Value.Content["application/json"].Example
				expectSame("the example of "+r.ID, asText(example), asText(wantedExample))
			}
		}
	}
	if len(page.Schemas) != len(want.Components.Schemas) {
		t.Errorf("got %d schemas, want %d", len(page.Schemas), len(want.Components.Schemas))
	}
	for _, s := range page.Schemas {
		wanted := want.Components.Schemas[s.Name].Value
		expectSame("the description of "+s.Name, s.Value.Description, wanted.Description)
		expectSame("the example of "+s.Name, asText(s.Value.Example), asText(wanted.Example))
	}
}
