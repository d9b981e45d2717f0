package server

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/accept"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/store"
)

const (
	// maxScheduledRequestBytes bounds a schedule's request, as JSON with no spaces. Each tick reads and checks all of it.
	maxScheduledRequestBytes = 2 << 20
	// maxScheduleBodyBytes leaves room for such a request to be sent with indentation and escapes.
	maxScheduleBodyBytes = 8 << 20
)

// A scheduleBody is api.ScheduleDescription with a type for its request, which the decoder needs.
type scheduleBody[Request any] struct {
	Cron        string   `json:"cron"`
	TimeZone    string   `json:"timeZone"`
	Concurrency string   `json:"concurrency"`
	Suspended   bool     `json:"suspended"`
	Request     *Request `json:"request"`
}

// batchMarks are the fields by which a request is known to be for a batch. An open batch may have no jobs.
type batchMarks struct {
	Jobs json.RawMessage `json:"jobScheduleDescriptions"`
	Open bool            `json:"open"`
}

// PutSchedule creates or replaces one of the caller's schedules.
func (s *Server) PutSchedule(_ http.ResponseWriter, r *http.Request, name string, params api.PutScheduleParams) {
	c := callOf(r)
	if fault := batch.ScheduleNameFault(name); fault != "" {
		c.fail(invalid("scheduleName", "%s", fault))
		return
	}
	// If it were ignored, the caller's own schedule would be set in the place of the one that was meant.
	if owner := r.URL.Query().Get("owner"); owner != "" && owner != c.owner() {
		c.fail(invalid("owner", "only its owner can set a schedule, since its runs act for that owner; leave this out to set your own"))
		return
	}
	wanted, submission, err := c.planSchedule(name, orElse(params.Strict, false))
	if err != nil {
		c.fail(err)
		return
	}

	dryRun := orElse(params.DryRun, false)
	c.routine = dryRun
	sample := store.NewDraft(submission, c.component.Revision, c.component.RevisionName, c.caller.Name)
	if limit := c.component.MaxQueued; limit > 0 && sample.Len() > limit {
		c.warnOnce(fmt.Sprintf("a run has %d jobs, so every tick is skipped while the component's maxQueued is %d", sample.Len(), limit))
	}
	c.answerSchedule(s.store.PutSchedule(c.ctx, c.storeCall(), wanted, sample, dryRun))
}

// planSchedule reads and checks the body. It gives the schedule, and what that would submit now.
func (c *call) planSchedule(name string, strict bool) (*batch.Schedule, *batch.Submission, error) {
	body, mistyped, err := c.decodeSchedule(strict)
	if err != nil {
		return nil, nil, err
	}
	wanted := &batch.Schedule{
		Component: c.component.Name,
		Name:      name,
		Owner:     c.owner(),
		OwnerName: c.caller.Name,
		Identity:  c.caller.IdentityIn(c.component.Name),
		Cron:      strings.Join(strings.Fields(body.Cron), " "),
		TimeZone:  cmp.Or(strings.TrimSpace(body.TimeZone), "UTC"),
		Policy:    policyNamed(body.Concurrency),
		Suspended: body.Suspended,
	}

	var problems batch.Problems
	wanted.Timetable, problems = config.ParseTimetable(wanted.Cron, wanted.TimeZone)
	if wanted.Policy == "" {
		message := "must be Allow, Forbid or Replace, not " + batch.Excerpt(body.Concurrency)
		problems = append(problems, api.FieldError{Field: "concurrency", Message: message})
	}
	if body.Request == nil {
		message := "is required: the job or batch to submit, or {} for a job with the component's defaults"
		return nil, nil, joinProblems(mistyped, append(problems, api.FieldError{Field: "request", Message: message}))
	}
	submission, requestProblems := c.rules().Run(*body.Request, c.submitter())
	if err := joinProblems(mistyped, append(problems, requestProblems...)); err != nil {
		return nil, nil, err
	}

	wanted.RunType = submission.Type
	wanted.Request, err = body.Request.JSON()
	if err != nil {
		return nil, nil, fmt.Errorf("encode the request: %w", err)
	}
	if len(wanted.Request) > maxScheduledRequestBytes {
		return nil, nil, refuse(http.StatusRequestEntityTooLarge,
			"the request is %d bytes as JSON, and a schedule's limit is %d MiB; put large inputs in files",
			len(wanted.Request), maxScheduledRequestBytes>>20)
	}
	return wanted, submission, nil
}

// decodeSchedule reads the body twice: to see whether its request is for a job or a batch, and then as that.
func (c *call) decodeSchedule(strict bool) (body scheduleBody[accept.ScheduledRequest], mistyped batch.Problems, err error) {
	c.bodyLimit = maxScheduleBodyBytes
	defer c.releaseText()
	queryWarnings := c.warnings
	var outer scheduleBody[batchMarks]
	text, _, err := c.decode(&outer)
	c.warnings = queryWarnings // the first reading knows none of the request's other fields
	if err != nil {
		return body, nil, err
	}

	var ofJob scheduleBody[api.JobScheduleDescription]
	var ofBatch scheduleBody[api.BatchScheduleDescription]
	var into any = &ofJob
	if outer.Request != nil && (outer.Request.Jobs != nil || outer.Request.Open) {
		into = &ofBatch
	}
	findings, err := c.decodeText(text, into)
	if err != nil {
		return body, nil, bodyError(err)
	}
	c.warnings = append(c.warnings, findings.Warnings...)
	mistyped = append(findings.Problems, c.problemsFromWarnings(text, strict)...)

	body.Cron = outer.Cron
	body.TimeZone = outer.TimeZone
	body.Concurrency = outer.Concurrency
	body.Suspended = outer.Suspended
	switch {
	case ofBatch.Request != nil:
		body.Request = &accept.ScheduledRequest{Batch: ofBatch.Request}
	case ofJob.Request != nil:
		body.Request = &accept.ScheduledRequest{Job: *ofJob.Request}
	}
	return body, mistyped, nil
}

// policyNamed takes a value of concurrency in any case. It gives "" for one that is not known.
func policyNamed(name string) batch.CronPolicy {
	if name == "" {
		return batch.CronAllow
	}
	for _, policy := range []batch.CronPolicy{batch.CronAllow, batch.CronForbid, batch.CronReplace} {
		if strings.EqualFold(name, string(policy)) {
			return policy
		}
	}
	return ""
}
