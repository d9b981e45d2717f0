package client

import (
	"fmt"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// A target is a batch or a job, as it was when it was looked up. Exactly one of the fields is set.
type target struct {
	batch *api.BatchStatus
	job   *api.JobStatus
}

func (t target) name() string {
	if t.job != nil {
		return t.job.Name
	}
	return t.batch.Name
}

// batchName names the target's batch, which for a single job is the one that wraps it.
func (t target) batchName() string {
	if t.job != nil {
		return strings.TrimSuffix(t.job.Name, "-"+shortName(t.job.Name))
	}
	return t.batch.Name
}

// isMember reports whether the target is one of a batch's jobs.
func (t target) isMember() bool { return t.job != nil && t.job.BatchName != "" }

func (t target) submitted() time.Time {
	if t.job != nil {
		return t.job.Submitted
	}
	return timeOf(t.batch.Created)
}

func (t target) startAt() time.Time {
	if t.job != nil {
		return t.job.StartAt
	}
	return t.batch.StartAt
}

// awaitedStart gives the start time that the target waits for. It is zero once that has passed, or the target has ended.
func (t target) awaitedStart() time.Time {
	if (t.job != nil && jobEnded(*t.job)) || (t.batch != nil && t.batch.Outcome != "") {
		return time.Time{}
	}
	return stillToCome(t.startAt())
}

func (t target) submitter() string {
	if t.job != nil {
		return t.job.SubmittedBy
	}
	return t.batch.SubmittedBy
}

// status is the server's reply, for -o json.
func (t target) status() any {
	if t.job != nil {
		return t.job
	}
	return t.batch
}

func (t target) id() string {
	if t.job != nil {
		return t.job.JobID
	}
	return t.batch.BatchID
}

// idNote gives the user's own id for the target, to follow its name. It is empty if there is none.
func (t target) idNote() string {
	switch {
	case t.job != nil && t.job.JobID != "":
		return fmt.Sprintf(" (jobId %q)", t.job.JobID)
	case t.job == nil && t.batch.BatchID != "":
		return fmt.Sprintf(" (batchId %q)", t.batch.BatchID)
	}
	return ""
}

func (t target) label() string { return t.name() + t.idNote() }

// summary tells a target from others like it.
func (t target) summary() string {
	line := func(kind, state string, submitted time.Time, id string) string {
		return strings.TrimSpace(fmt.Sprintf("%s, %s, %s old  %s", kind, state, age(submitted), display.Safe(id)))
	}
	if t.job != nil {
		return line("job", string(t.job.Status), t.job.Submitted, t.job.JobID)
	}
	return line("batch", batchState(*t.batch), timeOf(t.batch.Created), t.batch.BatchID)
}
