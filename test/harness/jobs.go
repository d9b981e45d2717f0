package harness

import (
	"strings"

	"github.com/batchyard/batchyard/api"
)

// Shell describes a job that runs a script. Kubernetes expands $(NAME) and $$ in it.
func Shell(script string) api.JobScheduleDescription {
	return api.JobScheduleDescription{Command: []string{"sh", "-c", script}}
}

// UntilStopped is a script that runs until SIGTERM and then exits at once with 143.
const UntilStopped = `trap 'exit 143' TERM; sleep 3600 & wait`

// Jobs describes a batch.
func Jobs(jobs ...api.JobScheduleDescription) api.BatchScheduleDescription {
	return api.BatchScheduleDescription{JobScheduleDescriptions: jobs}
}

// SubmitJob submits a single job.
func (c Client) SubmitJob(body any) api.JobStatus {
	c.T.Helper()
	return Decode[api.JobStatus](c.T, c.Post("/jobs", body))
}

// SubmitBatch submits a batch.
func (c Client) SubmitBatch(body any) api.BatchStatus {
	c.T.Helper()
	return Decode[api.BatchStatus](c.T, c.Post("/batches", body))
}

// Job reads a job.
func (c Client) Job(name string) api.JobStatus {
	c.T.Helper()
	return Decode[api.JobStatus](c.T, c.Get("/jobs/"+name))
}

// Batch reads a batch with its jobs.
func (c Client) Batch(name string) api.BatchStatus {
	c.T.Helper()
	return Decode[api.BatchStatus](c.T, c.Get("/batches/"+name))
}

// Attempts reads a job's history.
func (c Client) Attempts(name string) []api.Attempt {
	c.T.Helper()
	return Decode[[]api.Attempt](c.T, c.Get("/jobs/"+name+"/attempts"))
}

// AwaitJob reads a job until it passes.
func (c Client) AwaitJob(name, what string, passes func(api.JobStatus) bool) api.JobStatus {
	c.T.Helper()
	return Await(c.T, what, func() api.JobStatus { return c.Job(name) }, passes)
}

// AwaitStatus waits for a job to have the status, and fails at once if it ends with another.
func (c Client) AwaitStatus(name string, status api.State) api.JobStatus {
	c.T.Helper()
	job := c.AwaitJob(name, "status "+string(status), func(job api.JobStatus) bool {
		return job.Status == status || job.Ended != nil
	})
	if job.Status != status {
		c.T.Fatalf("want status %s, got %s", status, JSON(job))
	}
	return job
}

// AwaitReason waits for a job to have the reason, and fails at once if it ends with another.
func (c Client) AwaitReason(name, reason string) api.JobStatus {
	c.T.Helper()
	job := c.AwaitJob(name, "reason "+reason, func(job api.JobStatus) bool {
		return job.Reason == reason || job.Ended != nil
	})
	if job.Reason != reason {
		c.T.Fatalf("want reason %s, got %s", reason, JSON(job))
	}
	return job
}

// AwaitCause waits for an unfinished job to have the reason, and the words in its message.
func (c Client) AwaitCause(name, reason string, words ...string) api.JobStatus {
	c.T.Helper()
	job := c.AwaitJob(name, "reason "+reason+" with "+JSON(words), func(job api.JobStatus) bool {
		hasCause := job.Reason == reason && containsAll(job.Message, words)
		return hasCause || job.Ended != nil
	})
	if job.Ended != nil {
		c.T.Fatalf("want an unfinished job with reason %s, got %s", reason, JSON(job))
	}
	return job
}

// AwaitEnd waits for a job to end, and checks how: its status, its reason and some words of its message.
func (c Client) AwaitEnd(name string, status api.State, reason string, words ...string) api.JobStatus {
	c.T.Helper()
	job := c.AwaitJob(name, "the job's end", func(job api.JobStatus) bool { return job.Ended != nil })
	if job.Status != status || job.Reason != reason || !containsAll(job.Message, words) {
		c.T.Fatalf("want %s with reason %q and %q in the message, got %s", status, reason, words, JSON(job))
	}
	return job
}

func containsAll(text string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// AwaitCompleted waits for a batch's condition Completed, and returns it with its jobs.
func (c Client) AwaitCompleted(name string) api.BatchStatus {
	c.T.Helper()
	summary := func() api.BatchStatus {
		return Decode[api.BatchStatus](c.T, c.Get("/batches/"+name+"?jobs=false"))
	}
	Await(c.T, "the batch to complete", summary, func(b api.BatchStatus) bool {
		return b.Condition == api.ConditionCompleted
	})
	return c.Batch(name)
}

// AwaitReaped waits until the store holds no job, not even one that is being removed.
func (c Client) AwaitReaped() {
	c.T.Helper()
	list := func() []api.JobStatus {
		return Decode[[]api.JobStatus](c.T, c.Get("/jobs?includeRemoving=true"))
	}
	Await(c.T, "the reaper", list, func(jobs []api.JobStatus) bool { return len(jobs) == 0 })
}

// BeforeOOM begins a script whose container is to run out of memory. containerd starts to
// watch for that only after the container has started, and calls an earlier kill an ordinary error.
const BeforeOOM = "sleep 3; "
