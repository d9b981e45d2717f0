package chaos

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A scheduledRun is a batch that a schedule submitted, as its last event shows it.
type scheduledRun struct {
	api.BatchStatus
	submitted time.Time // that of its first event, since the batch's own times are in whole seconds
}

func (c *laterChecker) checkSchedule(schedule Schedule) {
	runs := c.runsOf(schedule)
	c.eachTickRunsOnce(schedule, runs)
	c.runsBelongToOwner(schedule, runs)
	if !slices.ContainsFunc(runs, func(run scheduledRun) bool { return run.submitted.After(c.FaultsEnded) }) {
		c.report(StoppedTicking, "%s submitted no run after the faults", schedule.Name)
	}
	if !slices.ContainsFunc(runs, func(run scheduledRun) bool { return run.submitted.Before(c.FaultsEnded) }) {
		c.report(NotExercised, "%s submitted no run during the faults", schedule.Name)
	}

	switch schedule.Concurrency {
	case api.ConcurrencyForbid:
		c.runsDoNotOverlap(runs)
		if !slices.ContainsFunc(runs, func(run scheduledRun) bool { return c.lengthOf(run) > schedule.Every }) {
			c.report(NotExercised, "no run of %s outlasted a tick", schedule.Name)
		}
	case api.ConcurrencyReplace:
		if !slices.ContainsFunc(runs, c.wasAskedToStop) {
			c.report(NotExercised, "%s never stopped a run", schedule.Name)
		}
	}
}

// runsOf gives a schedule's runs, oldest first.
func (c *laterChecker) runsOf(schedule Schedule) []scheduledRun {
	var runs []scheduledRun
	for _, events := range c.eventsOfBatch {
		batch := events[len(events)-1].Batch
		if batch.Labels[scheduleLabel] == schedule.Name {
			runs = append(runs, scheduledRun{BatchStatus: batch, submitted: events[0].Time})
		}
	}
	slices.SortFunc(runs, func(x, y scheduledRun) int { return x.submitted.Compare(y.submitted) })
	return runs
}

// lengthOf is the time from a run's submission to the last stamp of its programs, or zero if they wrote none.
func (c *laterChecker) lengthOf(run scheduledRun) time.Duration {
	for _, stamp := range slices.Backward(c.Stamps) {
		if batchOf(stamp.Job) == run.Name {
			return stamp.Time.Sub(run.submitted)
		}
	}
	return 0
}

// wasAskedToStop does not go by the result, since a program can finish while a fault delays its stop.
func (c *laterChecker) wasAskedToStop(run scheduledRun) bool {
	return slices.ContainsFunc(c.eventsOfBatch[run.Name], func(e api.Event) bool { return e.Action == "Stop" })
}

// eachTickRunsOnce checks that at most one run was submitted between one tick and the next.
// That holds after an outage too, since a late run stands for all the ticks before it.
func (c *laterChecker) eachTickRunsOnce(schedule Schedule, runs []scheduledRun) {
	runOfTick := map[int64]string{}
	for _, run := range runs {
		sinceFirstTick := run.submitted.Sub(schedule.FirstTick)
		if sinceFirstTick < 0 {
			c.report(StartedEarly, "%s submitted %s before its first tick", schedule.Name, run.Name)
			continue
		}
		tick := int64(sinceFirstTick / schedule.Every)
		if other, taken := runOfTick[tick]; taken {
			c.report(TickRanTwice, "tick %d of %s submitted both %s and %s", tick, schedule.Name, other, run.Name)
		}
		runOfTick[tick] = run.Name
	}
}

// runsBelongToOwner asks both the API and the labels of the runs' pods.
func (c *laterChecker) runsBelongToOwner(schedule Schedule, runs []scheduledRun) {
	kubeJobsOfBatch := group(c.KubeJobs, func(job *KubeJob) string { return batchOf(job.Job) })
	for _, run := range runs {
		if run.SubmittedBy != schedule.Owner || run.Schedule != schedule.Name {
			const format = "%s is a run of %s's schedule %s, and the API says %q and %q"
			c.report(WrongOwner, format, run.Name, schedule.Owner, schedule.Name, run.SubmittedBy, run.Schedule)
		}
		for _, job := range kubeJobsOfBatch[run.Name] {
			if job.Owner != schedule.Owner {
				c.report(WrongOwner, "%s belongs to %s, and its pod's label says %q", job.Attempt, schedule.Owner, job.Owner)
			}
		}
	}
}

// runsDoNotOverlap checks that no program of a run wrote after one of a later run had.
func (c *laterChecker) runsDoNotOverlap(runs []scheduledRun) {
	position := map[string]int{}
	for i, run := range runs {
		position[run.Name] = i
	}
	latest := 0
	wrote := map[int]bool{}
	for _, stamp := range c.Stamps {
		i, isOfARun := position[batchOf(stamp.Job)]
		if !isOfARun {
			continue
		}
		if i < latest {
			c.report(RunsOverlap, "%s still ran after the later run %s had started", stamp.Attempt, runs[latest].Name)
		}
		latest = max(latest, i)
		wrote[i] = true
	}
	if len(wrote) < 2 {
		c.report(NotExercised, "fewer than two runs started under Forbid")
	}
}
