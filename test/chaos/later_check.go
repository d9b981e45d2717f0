package chaos

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

// The kinds of finding about start times, open batches and schedules.
const (
	StartedEarly   = "started before its time"
	WrongAddition  = "wrong addition"
	CompletedEarly = "completed before its close"
	TickRanTwice   = "tick ran twice"
	RunsOverlap    = "runs overlap"
	WrongOwner     = "wrong owner"
	StoppedTicking = "schedule stopped ticking"

	// NotExercised means that the run never met a case, and so proves nothing about it.
	NotExercised = "never exercised"
)

// A laterChecker indexes the evidence of the work that comes later, and collects the findings of each check.
type laterChecker struct {
	LaterEvidence
	// shared makes the checks that other work gets too, and holds the findings.
	shared *checker

	stampsOfJob   map[string][]Stamp
	eventsOfBatch map[string][]api.Event
}

// CheckLater returns all that is wrong with a run's start times and open batches, and with any schedules that it had.
func CheckLater(evidence LaterEvidence) []Finding {
	c := &laterChecker{
		LaterEvidence: evidence,
		shared:        &checker{},
		stampsOfJob:   group(evidence.Stamps, func(s Stamp) string { return s.Job }),
		eventsOfBatch: group(evidence.Events, func(e api.Event) string { return e.Batch.Name }),
	}
	c.checkStartTimes()
	c.checkOpenBatches()
	for _, schedule := range c.Schedules {
		c.checkSchedule(schedule)
	}
	return c.shared.findings
}

func (c *laterChecker) report(kind, format string, args ...any) {
	c.shared.report(kind, format, args...)
}

// checkStartTimes checks that each delayed job ran, and not before its time by its own program's clock.
func (c *laterChecker) checkStartTimes() {
	for _, job := range c.Delayed {
		c.checkSucceeded(job.Name)
		for _, stamp := range c.stampsOfJob[job.Name] {
			if stamp.Time.Before(job.StartAt) {
				c.report(StartedEarly, "%s ran at %v, and its startAt is %v", stamp.Attempt, stamp.Time, job.StartAt)
			}
		}
	}
	if !slices.ContainsFunc(c.Delayed, c.waitedThroughAFault) {
		c.report(NotExercised, "no fault began while a job waited for its startAt")
	}
}

func (c *laterChecker) waitedThroughAFault(job DelayedJob) bool {
	return slices.ContainsFunc(c.Faults, func(began time.Time) bool {
		return began.After(job.Acknowledged) && began.Before(job.StartAt)
	})
}

// checkSucceeded is for jobs that nobody stops or deletes, and that restart if they lose their pod.
func (c *laterChecker) checkSucceeded(name string) {
	job, inAPI := c.Jobs[name]
	ranToItsEnd := slices.ContainsFunc(c.stampsOfJob[name], func(s Stamp) bool { return s.What == Finished && s.ExitCode == 0 })
	switch {
	case !inAPI:
		c.report(Lost, "%s was acknowledged and never deleted", name)
	case !ended(job.Phase):
		c.report(NeverEnded, "%s is %s (%s: %s)", name, job.Status, job.Reason, job.Message)
	case job.Phase != api.PhaseSucceeded:
		c.report(WrongResult, "%s must succeed, and is %s (%s: %s)", name, job.Status, job.Reason, job.Message)
	case !ranToItsEnd:
		c.report(WrongResult, "%s is Succeeded, and its program did not finish", name)
	}
}
