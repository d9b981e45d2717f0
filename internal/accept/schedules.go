package accept

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/plan"
)

// A ScheduledRequest is what a schedule submits: a batch, or else a single job.
type ScheduledRequest struct {
	Batch *api.BatchScheduleDescription
	Job   api.JobScheduleDescription
}

// RequestOf reads a schedule's stored request. A component's cron has none, which gives a job with the defaults.
func RequestOf(s *batch.Schedule) (ScheduledRequest, error) {
	var request ScheduledRequest
	var err error
	switch {
	case s.RunType == api.BatchTypeBatch:
		err = json.Unmarshal(s.Request, &request.Batch)
	case len(s.Request) > 0:
		err = json.Unmarshal(s.Request, &request.Job)
	}
	if err != nil {
		return ScheduledRequest{}, fmt.Errorf("read the request of schedule %s: %w", s.Name, err)
	}
	return request, nil
}

// JSON gives the request as it is stored and shown. Sent again, it means the same.
func (r ScheduledRequest) JSON() ([]byte, error) {
	if r.Batch == nil {
		return json.Marshal(withPayloadIntact(r.Job))
	}
	whole := *r.Batch
	whole.JobScheduleDescriptions = nil
	for _, job := range r.Batch.JobScheduleDescriptions {
		whole.JobScheduleDescriptions = append(whole.JobScheduleDescriptions, withPayloadIntact(job))
	}
	return json.Marshal(whole)
}

// withPayloadIntact moves a payload that is not UTF-8 to payloadBase64, since JSON would replace its odd bytes.
func withPayloadIntact(job api.JobScheduleDescription) api.JobScheduleDescription {
	if !utf8.ValidString(job.Payload) {
		job.PayloadBase64 = []byte(strings.TrimSpace(job.Payload))
		job.Payload = ""
	}
	return job
}

// Run checks a schedule's request as a submit of it would be checked now, and gives what to submit.
// The fields of its problems begin with "request".
func (r Rules) Run(request ScheduledRequest, owner Submitter) (*batch.Submission, batch.Problems) {
	submission, problems := request.plan(r.Component.Revision)
	if problems == nil {
		problems = r.Check(submission, owner, "")
	}
	if problems != nil {
		return nil, problems.UnderRequest()
	}
	return submission, nil
}

func (r ScheduledRequest) plan(revision *batch.Revision) (*batch.Submission, batch.Problems) {
	if problems := r.checkRepeatable(); problems != nil {
		return nil, problems
	}
	if r.Batch == nil {
		return plan.Job(revision, r.Job)
	}
	return plan.Batch(revision, *r.Batch)
}

// checkRepeatable refuses what makes sense for one submit, but not for every run.
func (r ScheduledRequest) checkRepeatable() batch.Problems {
	const fixedTime = "cannot be part of a schedule, whose cron says when each run starts; leave it out"
	if r.Batch == nil {
		if !r.Job.StartAt.IsZero() {
			return problem("startAt", fixedTime)
		}
		return nil
	}
	if r.Batch.Open {
		return problem("open", "cannot be part of a schedule, since nothing would close its runs; leave it out")
	}
	if !r.Batch.StartAt.IsZero() {
		return problem("startAt", fixedTime)
	}
	for i := range r.Batch.JobScheduleDescriptions {
		if !r.Batch.JobScheduleDescriptions[i].StartAt.IsZero() {
			return problem(fmt.Sprintf("jobScheduleDescriptions[%d].startAt", i), fixedTime)
		}
	}
	return nil
}
