package batch

import "time"

// A batch or a job with a StartAt starts no earlier than that. While the time is ahead, NotBefore has it too, and
// the worker clears NotBefore when it has come. So the queue and the reasons follow from the rows, and need no clock.
// A single job's start time is kept on the batch around it, as its hold is.

// setStartTime makes the batch wait until a time. One that has passed ends any wait.
func (b *Batch) setStartTime(startAt, now time.Time) {
	b.StartAt = startAt
	b.NotBefore = startAt
	b.EndWaitForStartTime(now)
}

// EndWaitForStartTime lets the batch's jobs start, if their time has come.
func (b *Batch) EndWaitForStartTime(now time.Time) {
	if due(b.NotBefore, now) {
		b.NotBefore = time.Time{}
	}
}

// hasJobsToStart reports whether a new start time could hold anything.
func (b *Batch) hasJobsToStart() bool {
	mayGetMore := b.Open || b.makesInstances() || len(b.Pending) > 0
	return b.Backlog() > 0 || mayGetMore
}

func (b *Batch) awaitsStartTime() bool { return !b.NotBefore.IsZero() }

// waitForStartTime holds a job that has just been queued, if its start time is still ahead.
func (j *Job) waitForStartTime(now time.Time) {
	if j.StartAt.After(now) {
		j.NotBefore = j.StartAt
	}
}

// awaitsStartTime tells that wait from a restart backoff, which also sets NotBefore.
func (j *Job) awaitsStartTime() bool { return !j.NotBefore.IsZero() && j.NotBefore.Equal(j.StartAt) }

// backoffEnd is when the job's restart backoff ends, or zero if it is in none.
func (j *Job) backoffEnd() time.Time {
	if j.awaitsStartTime() {
		return time.Time{}
	}
	return j.NotBefore
}

func scheduledCause(b *Batch, j *Job) Cause {
	return Cause{Reason: ReasonScheduled, Message: "The job is set to start at " + timeText(latest(b.StartAt, j.StartAt)) + "."}
}
