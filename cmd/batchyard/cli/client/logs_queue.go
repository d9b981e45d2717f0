package client

import (
	"slices"

	"github.com/batchyard/batchyard/api"
)

// An attemptLog is the log of one attempt of a batch's job.
type attemptLog struct {
	jobName string
	jobID   string
	attempt int32
	// begunEarlier means that it was there when the command started, so that --tail applies to it.
	begunEarlier bool
}

// A logQueue holds the logs of a batch that have yet to be printed. Each attempt enters it once.
type logQueue struct {
	onlyFailed bool

	running []attemptLog // to be followed
	ended   []attemptLog // to be read in one go
	// nextAttempt has, for each job that has been seen, its first attempt that has not entered the queue.
	nextAttempt map[string]int32
}

// addListed takes a job as it was when the command started. Its earlier attempts are history, and are left out.
func (q *logQueue) addListed(job api.JobStatus) {
	if _, seen := q.nextAttempt[job.Name]; !seen {
		q.nextAttempt[job.Name] = job.Attempt
	}
	q.add(job, true)
}

// addChanged takes a later state of a job, which may be one that has only now joined the batch.
func (q *logQueue) addChanged(job api.JobStatus) { q.add(job, false) }

func (q *logQueue) add(job api.JobStatus, begunEarlier bool) {
	logOf := func(attempt int32) attemptLog {
		return attemptLog{jobName: job.Name, jobID: job.JobID, attempt: attempt, begunEarlier: begunEarlier}
	}

	// 1. A log that waited in vain for a stream needs none once its attempt is over.
	isOver := func(log attemptLog) bool {
		return log.jobName == job.Name && (log.attempt < job.Attempt || (log.attempt == job.Attempt && jobEnded(job)))
	}
	if i := slices.IndexFunc(q.running, isOver); i >= 0 {
		q.ended = append(q.ended, q.running[i])
		q.running = slices.Delete(q.running, i, i+1)
	}

	// 2. A short attempt may have come and gone without ever being seen to run.
	next := max(1, q.nextAttempt[job.Name])
	for ; next < job.Attempt; next++ {
		if !q.onlyFailed {
			q.ended = append(q.ended, logOf(next))
		}
	}

	// 3. The current attempt enters once it has a log.
	wanted := !q.onlyFailed || job.Phase == api.PhaseFailed
	if next == job.Attempt && wanted && hasRun(job) {
		if jobEnded(job) {
			q.ended = append(q.ended, logOf(next))
		} else {
			q.running = append(q.running, logOf(next))
		}
		next++
	}
	q.nextAttempt[job.Name] = next
}

func (q *logQueue) isEmpty() bool { return len(q.running) == 0 && len(q.ended) == 0 }
