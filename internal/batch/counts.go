package batch

import "github.com/batchyard/batchyard/api"

// Recount brings the batch's counters up to date with one job's change. The store
// calls it for each job that an edit has changed, so no rule needs to count.
func (b *Batch) Recount(was, now *Job) {
	if now.Needed && now.DependencyState() != was.DependencyState() {
		now.DependantsStale = true
		if was.DependencyState().under(b.HasAnyEnd) == DependencyMet {
			b.Reopened = true
		}
	}
	justFailed := now.Phase == api.PhaseFailed && was.Phase != api.PhaseFailed
	if justFailed && b.Tolerance != "" {
		b.NewFailure = true
	}
	b.count(was, -1)
	b.count(now, +1)
}

// count adds a job to the batch's counters, or with a delta of -1 takes it out.
func (b *Batch) count(j *Job, delta int) {
	if j.Live() && !b.ReusePods {
		b.Live += int32(delta)
	}
	if j.DependantsStale {
		b.JobsWithStaleDependants += int32(delta)
	}
	if !j.Removed {
		CountJobs(&b.Counts, j.Phase, j.Running, j.Cause.Reason, delta)
	}
}

// unfinished counts the jobs that have not ended.
func (b *Batch) unfinished() int { return b.Counts.Waiting + b.Counts.Active }

// CountJobs adds n jobs in one state to counts. n may be negative.
func CountJobs(counts *api.Counts, phase api.Phase, running bool, reason string, n int) {
	counts.Total += n
	*countOf(counts, phase) += n
	if running {
		counts.Running += n
	}
	if phase != api.PhaseFailed {
		return
	}
	if counts.FailedByReason == nil {
		counts.FailedByReason = map[string]int{}
	}
	counts.FailedByReason[reason] += n
	if counts.FailedByReason[reason] == 0 {
		delete(counts.FailedByReason, reason)
	}
	if len(counts.FailedByReason) == 0 {
		counts.FailedByReason = nil
	}
}

// countOf gives the counter of a phase.
func countOf(counts *api.Counts, phase api.Phase) *int {
	switch phase {
	case api.PhaseActive:
		return &counts.Active
	case api.PhaseSucceeded:
		return &counts.Succeeded
	case api.PhaseFailed:
		return &counts.Failed
	case api.PhaseStopped:
		return &counts.Stopped
	default:
		return &counts.Waiting
	}
}
