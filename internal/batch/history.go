package batch

import (
	"slices"

	"github.com/batchyard/batchyard/api"
)

// Attempts renders part of a job's history, oldest first: up to limit attempts whose numbers are above after.
// The history ends with the current attempt, claimed or not. Its numbers can have gaps, since old attempts are deleted.
//
// stored must be the first limit stored attempts above after, or all of them if there are fewer.
func (b *Batch) Attempts(j *Job, stored []*Attempt, queue *Queue, after int32, limit int) []api.Attempt {
	job := b.JobStatus(j, queue)

	// If this read has applied a pending restart to the job, j.Past
	// has the attempt that it left behind, which may be stored too.
	var history []api.Attempt
	last := after
	for _, a := range slices.Concat(stored, j.Past) {
		if a.Number > last && a.Number < j.Attempt {
			history = append(history, a.status(job.Name))
			last = a.Number
		}
	}
	if j.Attempt > after {
		history = append(history, currentAttempt(j, job))
	}
	return history[:min(len(history), limit)]
}

// currentAttempt renders the job's current attempt, with the job's own reason and message.
func currentAttempt(j *Job, job api.JobStatus) api.Attempt {
	current := api.Attempt{Attempt: j.Attempt, Phase: j.Phase, Ended: apiTime(j.Ended)}
	if j.Current != nil {
		current = j.Current.status(job.Name)
	}
	current.Reason = job.Reason
	current.Message = job.Message
	return current
}

// ShowAsOf makes a job that has been read look as it did when an earlier attempt had ended. It must not be saved.
func (j *Job) ShowAsOf(a *Attempt) {
	j.Current = a
	j.Attempt = a.Number
	j.Phase = a.Phase
	j.Running = false
	j.Cause = a.Cause
	j.Ended = a.Ended
}
