package batch

// A CronPolicy says what a tick does while earlier runs of the same schedule are unfinished.
type CronPolicy string

// The policies, which are the values of `concurrency`.
const (
	CronAllow   CronPolicy = "Allow"   // start another run beside them
	CronForbid  CronPolicy = "Forbid"  // skip the tick
	CronReplace CronPolicy = "Replace" // stop them, and start the new run without waiting for them
)

// DependsOnEarlierRuns reports whether a tick has to look for unfinished runs at all.
func (p CronPolicy) DependsOnEarlierRuns() bool {
	return p != CronAllow
}

// SkipsTick reports whether a tick starts nothing, given how many earlier runs are unfinished.
func (p CronPolicy) SkipsTick(unfinishedRuns int) bool {
	return p == CronForbid && unfinishedRuns > 0
}

// RunsToReplace picks the earlier runs that a new one stops, and gives the queue limit that the
// new run must fit under. The limit is maxQueued plus the waiting jobs of those runs, which are
// about to leave the queue. Otherwise a waiting run could fill the queue and never be replaced.
func (p CronPolicy) RunsToReplace(earlier []*Batch, maxQueued int) (replaced []*Batch, queueLimit int) {
	if p != CronReplace {
		return nil, maxQueued
	}
	queueLimit = maxQueued
	for _, run := range earlier {
		if run.Stoppable() {
			replaced = append(replaced, run)
			queueLimit += run.Counts.Waiting
		}
	}
	return replaced, queueLimit
}
