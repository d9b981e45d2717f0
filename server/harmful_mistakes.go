package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/decode"
)

// The API ignores parameters and fields that it does not know, as Radix does. This file has the exceptions:
// mistakes that would make a request do more than was meant. For example, POST /jobs/stop?selector=team=geo
// would ignore the selector and stop every job, so it is refused.

// A changeInput is what a route that changes something reads, besides its path.
type changeInput struct {
	parameters []string // of the query
	body       bool
}

// changeInputs lists every route that changes something and reads a query or a body.
// TestTablesFollowTheContract checks it against openapi.yaml.
var changeInputs = map[route]changeInput{
	{"POST", "/jobs"}:                        {parameters: []string{"dryRun", "jobs", "strict"}, body: true},
	{"POST", "/jobs/{jobName}/restart"}:      {parameters: []string{"strict"}, body: true},
	{"POST", "/jobs/{jobName}/copy"}:         {parameters: []string{"jobs", "strict"}, body: true},
	{"PUT", "/jobs/{jobName}/report"}:        {body: true},
	{"POST", "/batches"}:                     {parameters: []string{"dryRun", "jobs", "strict"}, body: true},
	{"PATCH", "/batches/{batchName}"}:        {body: true},
	{"POST", "/batches/{batchName}/restart"}: {parameters: []string{"phase", "strict"}, body: true},
	{"POST", "/batches/{batchName}/copy"}:    {parameters: []string{"phase", "jobs", "strict"}, body: true},
	{"POST", "/batches/{batchName}/jobs"}:    {parameters: []string{"dryRun", "jobs", "strict"}, body: true},
	{"POST", "/files"}:                       {parameters: []string{"sha256", "path"}, body: true},
	{"POST", "/files/reuse"}:                 {body: true},
	{"POST", "/webhooks/failed/retry"}:       {parameters: []string{"batch"}},
	{"POST", "/pause"}:                       {body: true},
	{"POST", "/stop"}:                        {parameters: selectionParameters},
	{"POST", "/suspend"}:                     {parameters: selectionParameters},
	{"POST", "/resume"}:                      {parameters: selectionParameters},
	{"POST", "/delete"}:                      {parameters: selectionParameters},

	{"PUT", "/schedules/{scheduleName}"}:          {parameters: []string{"dryRun", "strict"}, body: true},
	{"DELETE", "/schedules/{scheduleName}"}:       {parameters: []string{"owner"}},
	{"POST", "/schedules/{scheduleName}/run"}:     {parameters: []string{"owner"}},
	{"POST", "/schedules/{scheduleName}/suspend"}: {parameters: []string{"owner"}},
	{"POST", "/schedules/{scheduleName}/resume"}:  {parameters: []string{"owner"}},
}

var selectionParameters = []string{"selector", "submittedBy", "mine", "dryRun"}

func (c *call) changeInput() changeInput { return changeInputs[route{c.request.Method, c.route}] }

// isSubmit reports whether the route makes new work from its body alone, so that a filter could narrow nothing.
func (i changeInput) isSubmit() bool { return i.body && slices.Contains(i.parameters, "dryRun") }

// isSelection reports whether the route changes all that its filters match. Whatever else
// is sent to it is probably one more filter, and no older caller counts on its being ignored.
func (i changeInput) isSelection() bool { return slices.Contains(i.parameters, "selector") }

// takesOwner reports whether the route changes the caller's own schedule unless a parameter names another's.
func (i changeInput) takesOwner() bool { return slices.Contains(i.parameters, "owner") }

// bulkRoutes stop, delete or start many jobs at once, so a filter that they ignored would do harm.
var bulkRoutes = []route{
	{"POST", "/jobs/stop"},
	{"POST", "/batches/stop"},
	{"POST", "/stop"},
	{"POST", "/suspend"},
	{"POST", "/resume"},
	{"POST", "/delete"},
	{"POST", "/pause"},
	{"POST", "/unpause"},
	{"POST", "/batches/{batchName}/stop"},
	{"POST", "/batches/{batchName}/close"},
	{"POST", "/batches/{batchName}/restart"},
	{"POST", "/batches/{batchName}/copy"},
	{"POST", "/batches/{batchName}/resume"},
	{"DELETE", "/batches/{batchName}"},
	{"POST", "/webhooks/failed/retry"},
}

func (c *call) isBulkChange() bool {
	return slices.Contains(bulkRoutes, route{c.request.Method, c.route})
}

// namesTarget reports whether the path names a batch or a job.
func (c *call) namesTarget() bool { return strings.Contains(c.route, "{") }

var (
	// filterNames are the words by which a caller would try to narrow a change.
	filterNames = slices.Concat([]string{
		"phase", "selector", "labelSelector", "status", "reason", "condition", "outcome", "suspended", "since",
		"job", "batch", "id", "jobId", "batchId", "name", "jobName", "batchName", "label", "filter", "prefix", "search",
	}, noteWords)
	// noteWords are filters only where the path names no target. Beside a batch's name they are more
	// likely to be a note of who asks, or from where, which callers of 1.0.0 count on being ignored.
	noteWords = []string{"submittedBy", "user", "owner", "mine", "cluster"}
	// selectionWords are those of filterNames that stand for a filter of the routes on a selection, each with that filter.
	selectionWords = map[string]string{
		"selector": "selector", "labelSelector": "selector", "label": "selector",
		"submittedBy": "submittedBy", "user": "submittedBy", "owner": "submittedBy", "mine": "mine",
	}
	// newerParameters were unknown to 1.0.0, so its callers may send them to any route.
	newerParameters = []string{
		"strict", "suspended", "search", "id", "path", "sha256", "submittedBy", "mine", "until", "by", "daily", "format", "cluster", "rank",
		"owner",
	}
)

// checkIgnoredParameter deals with a query parameter that the route of a change does not take.
// It refuses one that would be ignored at the caller's cost, as on DELETE with ?dryRun or a restart with ?phases.
// Where ignoring it does no harm, it may warn. known says whether some other route takes the parameter.
func (c *call) checkIgnoredParameter(name, value string, known bool) error {
	input := c.changeInput()
	if input.takesOwner() && name == "owner" && strings.TrimSpace(value) == "" {
		return invalid(name, "is blank, so nothing was done; leave it out to mean your own schedule")
	}
	if c.request.Method == http.MethodGet || slices.Contains(input.parameters, name) {
		return nil
	}
	if input.isSelection() {
		return refuseOnSelection(name, value)
	}

	// The three names that are the most dangerous to ignore are matched more loosely than the rest.
	meant := decode.Nearest(name, []string{"dryRun", "phase", "selector"})
	belongsElsewhere := meant != "" || (known && !slices.Contains(newerParameters, name))
	if meant == "" {
		meant = decode.Misspelt(name, slices.Concat(filterNames, []string{"strict", "component", "sha256"}))
	}

	isNote := c.namesTarget() && slices.Contains(noteWords, meant)
	isFilter := slices.Contains(filterNames, meant) && !isNote

	switch {
	case slices.Contains(input.parameters, meant):
		return invalid(name, "is not a parameter; did you mean %s?", meant)
	case input.takesOwner() && selectionWords[meant] == "submittedBy":
		return invalid(name, "is not a parameter, so nothing was done; name another's schedule by its owner, as in ?owner=token+ci")
	case belongsElsewhere && !input.isSubmit(), c.isBulkChange() && isFilter:
		return invalid(name, "is not a parameter of this route, so nothing was done%s", c.pointToSelection(meant))
	case meant == "component" && c.wouldActOnWrongComponent(value):
		return invalid(name, "is not a parameter; name the component in the path, as in /components/NAME/api/v1")
	case meant != "":
		c.warnOnce(fmt.Sprintf("unknown parameter %.100s is ignored", name))
	}
	return nil
}

// refuseOnSelection refuses a parameter that a route on a selection does not take.
func refuseOnSelection(name, value string) error {
	if name == "" && value == "" {
		return nil // a stray &
	}
	meant := cmp.Or(selectionWords[decode.Misspelt(name, filterNames)], decode.Nearest(name, selectionParameters))
	if meant != "" {
		return invalid(name, "is not a parameter, so nothing was done; did you mean %s?", meant)
	}
	return invalid(name, "is not a parameter of this route, so nothing was done; it takes only %s", strings.Join(selectionParameters, ", "))
}

// pointToSelection ends the refusal of a filter with the route that takes it, if there is one for the same change.
func (c *call) pointToSelection(filter string) string {
	if c.namesTarget() {
		return "" // that route would reach far more than the one batch or job
	}
	selectionRoute := "/" + path.Base(c.route)
	parameter := selectionWords[filter]
	if parameter == "" || !changeInputs[route{"POST", selectionRoute}].isSelection() {
		return ""
	}
	return fmt.Sprintf("; use POST %s?%s=…", selectionRoute, parameter)
}

// wouldActOnWrongComponent reports whether ignoring ?component= would change a component that was not meant.
// A path that names a batch or a job is safe, because the name is not found in any other component.
func (c *call) wouldActOnWrongComponent(wanted string) bool {
	return wanted != "" && wanted != c.component.Name && !c.namesTarget()
}

// maxQueryWarnings keeps a reply short, however long the query.
const maxQueryWarnings = 20

// warnOnce adds a warning to the reply, unless it is there already.
func (c *call) warnOnce(warning string) {
	if len(c.warnings) < maxQueryWarnings && !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// nameBetween gives the path parameter that belongs between two segments of some route.
// For example, /jobs/{jobName}/stop gives "jobName" for the key "jobs//stop".
var nameBetween = func() map[string]string {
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

// checkBlankNames refuses a path in which a name is blank, as when a script's variable is
// empty. With its slashes tidied, /jobs//stop would be the route that stops every job.
func checkBlankNames(urlPath string) error {
	previous := ""
	gap := false
	for segment := range strings.SplitSeq(urlPath, "/") {
		if strings.TrimSpace(segment) == "" {
			gap = true
			continue
		}
		parameter := nameBetween[previous+"//"+segment]
		if gap && parameter != "" {
			return invalid(parameter, "is blank in the path, between %s and %s, so nothing was done", previous, segment)
		}
		previous = segment
		gap = false
	}
	return nil
}

// misplacedParameters finds the fields of a body that are meant to limit the change, but count only in the query.
func (c *call) misplacedParameters(text []byte) batch.Problems {
	var fields struct {
		DryRun      json.RawMessage `json:"dryRun"`
		DryRunSnake json.RawMessage `json:"dry_run"`
		DryRunKebab json.RawMessage `json:"dry-run"`
		Phase       json.RawMessage `json:"phase"`
		Phases      json.RawMessage `json:"phases"`
		Selector    json.RawMessage `json:"selector"`
		SubmittedBy json.RawMessage `json:"submittedBy"`
		User        json.RawMessage `json:"user"`
		Mine        json.RawMessage `json:"mine"`
	}
	if _, err := c.decodeText(text, &fields); err != nil {
		return nil // it has none of these
	}
	var problems batch.Problems
	check := func(parameter string, spellings ...json.RawMessage) {
		if !slices.ContainsFunc(spellings, isSet) || c.request.URL.Query().Has(parameter) {
			return
		}
		message := "is not taken by this route, so nothing was done" + c.pointToSelection(parameter)
		if slices.Contains(c.changeInput().parameters, parameter) {
			message = "belongs in the query, as in ?" + parameter + "=…, so nothing was done"
		}
		problems = append(problems, api.FieldError{Field: parameter, Message: message})
	}
	check("dryRun", fields.DryRun, fields.DryRunSnake, fields.DryRunKebab)
	if c.isBulkChange() {
		check("phase", fields.Phase, fields.Phases)
		check("selector", fields.Selector)
	}
	// Where the path names a batch, such a field is more likely to be a note of who asks.
	if c.isBulkChange() && !c.namesTarget() {
		check("submittedBy", fields.SubmittedBy, fields.User)
		check("mine", fields.Mine)
	}
	return problems
}

// isSet reports whether a field is present with a value that asks for something.
func isSet(value json.RawMessage) bool {
	return !slices.Contains([]string{"", "null", "false", `"false"`, "0"}, string(value))
}

// checkUnreadBody deals with a body that was sent to a change which takes none.
// It refuses one that looks like an attempt to say which jobs to change.
func (c *call) checkUnreadBody() error {
	if c.request.Method == http.MethodGet || c.request.ContentLength == 0 || c.changeInput().body {
		return nil
	}
	c.bodyLimit = smallBytes
	text, readErr := c.readText()
	if problems := c.misplacedParameters(text); problems != nil {
		return problems
	}
	if c.namesTarget() {
		return nil // it changes only what its path names, so any other body does no harm
	}
	text = bytes.TrimSpace(text)
	hasField := bytes.ContainsRune(text, ':')
	mayChoose := readErr != nil || mayChooseTargets(text)
	if c.changeInput().isSelection() && (hasField || mayChoose) {
		return invalid("body", "is not read by this route, which takes its filters in the query, so nothing was done")
	}
	if mayChoose {
		return invalid("body", "is not read by this route, which acts on the whole component, so nothing was done")
	}
	if hasField {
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
		meant := decode.Misspelt(name, filterNames)
		// In a body, "reason" is more likely to be a note of why the caller asks than a filter.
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
	if err != nil {
		return nil, nil, err
	}
	return text, append(problems, c.problemsFromWarnings(text, strict)...), nil
}

// problemsFromWarnings gives those of a decoded body's mistakes that must not be ignored.
func (c *call) problemsFromWarnings(text []byte, strict bool) batch.Problems {
	// A misplaced parameter is an unknown field, which gives a warning. So most bodies need no second pass.
	if len(c.warnings) == 0 {
		return nil
	}
	problems := c.misplacedParameters(text)
	if strict {
		for _, warning := range c.warnings {
			mistake := strings.Replace(warning, " is ignored", "", 1)
			problems = append(problems, api.FieldError{Field: "body", Message: mistake + " (refused as strict)"})
		}
		c.warnings = nil
	}
	return problems
}
