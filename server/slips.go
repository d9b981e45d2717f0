package server

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/decode"
)

// The API ignores what it does not know, as Radix does. This file has the exceptions:
// mistakes that would make a request do more than was meant.

// A changeInput is what a route that changes something reads, besides its path.
type changeInput struct {
	parameters []string
	body       bool
}

// changeInputs has the routes that read anything.
var changeInputs = map[route]changeInput{
	{"POST", "/jobs"}:                        {[]string{"dryRun", "jobs", "strict"}, true},
	{"POST", "/jobs/{jobName}/restart"}:      {[]string{"strict"}, true},
	{"POST", "/jobs/{jobName}/copy"}:         {[]string{"jobs", "strict"}, true},
	{"PUT", "/jobs/{jobName}/report"}:        {nil, true},
	{"POST", "/batches"}:                     {[]string{"dryRun", "jobs", "strict"}, true},
	{"PATCH", "/batches/{batchName}"}:        {nil, true},
	{"POST", "/batches/{batchName}/restart"}: {[]string{"phase", "strict"}, true},
	{"POST", "/batches/{batchName}/copy"}:    {[]string{"phase", "jobs", "strict"}, true},
	{"POST", "/webhooks/failed/retry"}:       {[]string{"batch"}, false},
}

func (c *call) input() changeInput { return changeInputs[route{c.request.Method, c.route}] }

// submits tells a route that makes new work from its body alone, where a filter could narrow nothing.
func (i changeInput) submits() bool { return slices.Contains(i.parameters, "dryRun") }

var (
	// cautions are parameters that a caller sends to hold any change back, or to aim it elsewhere.
	cautions = []string{"dryRun", "strict", "component"}
	// filters are parameters that a caller sends to narrow a change.
	filters = []string{
		"phase", "selector", "status", "reason", "condition", "outcome", "batch", "jobId", "batchId",
		"name", "jobName", "batchName", "label", "filter", "prefix", "search", "since",
	}
)

// checkTaken refuses a parameter that a change would ignore at the caller's cost, as DELETE
// with ?dryRun or a restart with ?phases would. known says that some route of the API takes it.
func (c *call) checkTaken(name string, known bool) error {
	input := c.input()
	if c.request.Method == http.MethodGet || slices.Contains(input.parameters, name) {
		return nil
	}
	meant := decode.Nearest(name, slices.Concat(cautions, filters))
	switch {
	case slices.Contains(input.parameters, meant):
		return invalid(name, "is not a parameter; did you mean %s?", meant)
	case meant == "component":
		return invalid(name, "is not a parameter; name the component in the path, as in /components/NAME/api/v1")
	case !input.submits() && (known || meant != ""):
		return invalid(name, "is not a parameter of this route, so nothing was done")
	}
	return nil
}

// nameBefore gives, for each word that follows a name in some route, that name's
// parameter. Its keys are the segments on both sides, as in "jobs//stop".
var nameBefore = func() map[string]string {
	names := map[string]string{}
	for r := range grants {
		segments := strings.Split(r.pattern, "/")
		for i := 1; i < len(segments)-1; i++ {
			if strings.HasPrefix(segments[i], "{") {
				names[segments[i-1]+"//"+segments[i+1]] = strings.Trim(segments[i], "{}")
			}
		}
	}
	return names
}()

// checkNames refuses a path in which a name is blank, as when a script's variable is
// empty. With its slashes tidied, /jobs//stop would be the route that stops every job.
func checkNames(path string) error {
	previous := ""
	gap := false
	for segment := range strings.SplitSeq(path, "/") {
		if strings.TrimSpace(segment) == "" {
			gap = true
			continue
		}
		parameter := nameBefore[previous+"//"+segment]
		if gap && parameter != "" {
			return invalid(parameter, "is blank in the path, between %s and %s, so nothing was done", previous, segment)
		}
		previous = segment
		gap = false
	}
	return nil
}

// misplacedParameters finds the fields of a body that are meant to limit the change, and would be ignored there.
func (c *call) misplacedParameters(text []byte) (problems batch.Problems) {
	var fields struct {
		DryRun      json.RawMessage `json:"dryRun"`
		DryRunSnake json.RawMessage `json:"dry_run"`
		DryRunKebab json.RawMessage `json:"dry-run"`
		Phase       json.RawMessage `json:"phase"`
		Phases      json.RawMessage `json:"phases"`
		Selector    json.RawMessage `json:"selector"`
	}
	if _, err := c.bodyLimit.Request(text, &fields); err != nil {
		return nil // it has none of these
	}
	input := c.input()
	check := func(parameter string, values ...json.RawMessage) {
		given := slices.ContainsFunc(values, func(value json.RawMessage) bool {
			return !slices.Contains([]string{"", "null", "false"}, string(value))
		})
		if !given || c.request.URL.Query().Has(parameter) {
			return
		}
		message := "is not taken by this route, so nothing was done"
		if slices.Contains(input.parameters, parameter) {
			message = "belongs in the query, as in ?" + parameter + "=…, so nothing was done"
		}
		problems = append(problems, api.FieldError{Field: parameter, Message: message})
	}
	check("dryRun", fields.DryRun, fields.DryRunSnake, fields.DryRunKebab)
	if !input.submits() {
		check("phase", fields.Phase, fields.Phases)
		check("selector", fields.Selector)
	}
	return problems
}

// checkUnreadBody looks at a body that was sent to a change which takes none.
func (c *call) checkUnreadBody() error {
	if c.request.Method == http.MethodGet || c.request.ContentLength == 0 || c.input().body {
		return nil
	}
	c.bodyLimit = smallBytes
	text, err := c.readText()
	if strings.Contains(c.route, "{") {
		// It changes only what its path names, so a body that cannot be read does no harm.
		return together(c.misplacedParameters(text), nil)
	}
	compact := string(bytes.Join(bytes.Fields(text), nil))
	if err != nil || !slices.Contains([]string{"", "{}", "null", `""`}, compact) {
		return invalid("body", "is not read by this route, which acts on the whole component, so nothing was done")
	}
	return nil
}

// decodeChange is decode for the body of a change. With ?strict, its warnings become problems.
func (c *call) decodeChange(into any, strict bool) (text []byte, problems batch.Problems, err error) {
	text, problems, err = c.decode(into)
	if err != nil || len(c.warnings) == 0 {
		return text, problems, err
	}
	problems = append(problems, c.misplacedParameters(text)...)
	if strict {
		for _, warning := range c.warnings {
			problems = append(problems, api.FieldError{Field: "body", Message: warning + " (refused as strict)"})
		}
		c.warnings = nil
	}
	return text, problems, nil
}
