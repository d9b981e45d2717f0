package server

import (
	"bytes"
	"encoding/json"
	"fmt"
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

// sweepingRoutes destroy or start many jobs at once, so a filter that they ignored would do harm.
var sweepingRoutes = []route{
	{"POST", "/jobs/stop"},
	{"POST", "/batches/stop"},
	{"POST", "/batches/{batchName}/stop"},
	{"POST", "/batches/{batchName}/restart"},
	{"POST", "/batches/{batchName}/copy"},
	{"POST", "/batches/{batchName}/resume"},
	{"DELETE", "/batches/{batchName}"},
	{"POST", "/webhooks/failed/retry"},
}

func (c *call) sweeps() bool {
	return slices.Contains(sweepingRoutes, route{c.request.Method, c.route})
}

// namesTarget reports whether the path names a batch or a job.
func (c *call) namesTarget() bool { return strings.Contains(c.route, "{") }

var (
	// filters are the words by which a caller would try to narrow a change.
	filters = []string{
		"phase", "selector", "labelSelector", "status", "reason", "condition", "outcome", "suspended", "since",
		"job", "batch", "id", "jobId", "batchId", "name", "jobName", "batchName", "label", "filter", "prefix", "search",
	}
	// newerParameters were unknown to 1.0.0, so its callers may send them to any route.
	newerParameters = []string{"strict", "suspended", "search", "id"}
)

// checkTaken refuses a parameter that a change would ignore at the caller's cost, as DELETE with ?dryRun or a
// restart with ?phases would. Where ignoring it does no harm, it warns. known says that some route takes it.
func (c *call) checkTaken(name, value string, known bool) error {
	input := c.input()
	if c.request.Method == http.MethodGet || slices.Contains(input.parameters, name) {
		return nil
	}
	misplaced := known && !slices.Contains(newerParameters, name)
	meant := decode.Nearest(name, []string{"dryRun", "phase", "selector"})
	if meant != "" {
		misplaced = true
	} else {
		meant = decode.Misspelt(name, slices.Concat(filters, []string{"strict", "component"}))
	}

	switch {
	case slices.Contains(input.parameters, meant):
		return invalid(name, "is not a parameter; did you mean %s?", meant)
	case misplaced && !input.submits(), c.sweeps() && slices.Contains(filters, meant):
		return invalid(name, "is not a parameter of this route, so nothing was done")
	case meant == "component" && value != "" && value != c.component.Name && !c.namesTarget():
		return invalid(name, "is not a parameter; name the component in the path, as in /components/NAME/api/v1")
	case meant != "":
		c.warnOnce(fmt.Sprintf("unknown parameter %.100s is ignored", name))
	}
	return nil
}

// maxQueryWarnings keeps a reply short, however long the query.
const maxQueryWarnings = 20

func (c *call) warnOnce(warning string) {
	if len(c.warnings) < maxQueryWarnings && !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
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
			return !slices.Contains([]string{"", "null", "false", `"false"`, "0"}, string(value))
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
	if c.sweeps() {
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
	if problems := c.misplacedParameters(text); problems != nil {
		return problems
	}
	if c.namesTarget() {
		return nil // it changes only what its path names, so any other body does no harm
	}
	text = bytes.TrimSpace(text)
	if err != nil || mayChooseTargets(text) {
		return invalid("body", "is not read by this route, which acts on the whole component, so nothing was done")
	}
	if bytes.ContainsRune(text, ':') { // it has a field
		c.warnOnce("the body is ignored, since this route acts on the whole component")
	}
	return nil
}

// mayChooseTargets is false for an empty body, and for a JSON object with no list and no field named like a filter.
func mayChooseTargets(body []byte) bool {
	if len(body) == 0 || string(body) == `""` {
		return false
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return true // it may be a name, or a list of them
	}
	for name, value := range fields {
		meant := decode.Misspelt(name, filters)
		// In a body, a reason says why the caller asks.
		isFilter := meant != "" && meant != "reason" && string(value) != "null"
		if isFilter || bytes.HasPrefix(value, []byte("[")) {
			return true
		}
	}
	return false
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
			mistake := strings.Replace(warning, " is ignored", "", 1)
			problems = append(problems, api.FieldError{Field: "body", Message: mistake + " (refused as strict)"})
		}
		c.warnings = nil
	}
	return text, problems, nil
}
