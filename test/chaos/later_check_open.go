package chaos

import (
	"slices"

	"github.com/batchyard/batchyard/api"
)

func (c *laterChecker) checkOpenBatches() {
	var added []Accepted
	for _, batch := range c.OpenBatches {
		jobs := c.checkAdditions(batch)
		c.checkNothingElseIsIn(batch, jobs)
		c.checkCompletesAfterClose(batch)
		added = append(added, jobs...)
	}

	c.shared.Accepted = added
	for _, stamp := range c.Stamps {
		c.shared.Records = append(c.shared.Records, stamp.Record)
	}
	c.shared.dependenciesComeFirst()

	if !slices.ContainsFunc(added, func(job Accepted) bool { return len(job.Needs) > 0 }) {
		c.report(NotExercised, "no added job depended on an earlier one")
	}
	if !slices.ContainsFunc(c.OpenBatches, hadRepeatedAddition) {
		c.report(NotExercised, "no addition was sent again after its commit")
	}
	if !slices.ContainsFunc(c.OpenBatches, ranDryBeforeClose) {
		c.report(NotExercised, "no open batch had finished all of its jobs before its close")
	}
}

func hadRepeatedAddition(batch OpenBatch) bool {
	return slices.ContainsFunc(batch.Additions, func(a Addition) bool { return len(a.Replies) > 1 })
}

func ranDryBeforeClose(batch OpenBatch) bool {
	counts := batch.BeforeClose.Counts
	return counts.Total > 0 && counts.Succeeded == counts.Total
}

// checkAdditions checks that each added job ran under the name in its reply, and returns those jobs.
func (c *laterChecker) checkAdditions(batch OpenBatch) []Accepted {
	var added []Accepted
	nameOf := map[string]string{} // by job id
	for _, addition := range batch.Additions {
		names := c.checkReplies(addition)
		var needs []string
		for _, id := range addition.DependsOn {
			needs = append(needs, nameOf[id])
		}
		for i, name := range names {
			id := addition.JobIDs[i]
			nameOf[id] = name
			added = append(added, Accepted{Name: name, Needs: needs})

			c.checkSucceeded(name)
			if job, inAPI := c.Jobs[name]; inAPI && job.JobID != id {
				c.report(WrongAddition, "the reply to %s gave the name %s to job %s, and job %s has it", addition.Key, name, id, job.JobID)
			}
			// In a pod of its own Kubernetes can start a program twice, which Check tells from Batchyard doing so.
			if batch.ReusePods {
				c.checkStartedOnce(name)
			}
		}
	}
	return added
}

// checkReplies checks that all replies to an addition name the same jobs. It returns the names, or nil if there are none to go by.
func (c *laterChecker) checkReplies(addition Addition) []string {
	if len(addition.Replies) == 0 || len(addition.Replies[0]) != len(addition.JobIDs) {
		c.report(WrongAddition, "%s added the jobs %v, and its replies name %v", addition.Key, addition.JobIDs, addition.Replies)
		return nil
	}
	names := addition.Replies[0]
	for _, repeat := range addition.Replies[1:] {
		if !slices.Equal(repeat, names) {
			c.report(WrongAddition, "the replies to %s name %v and then %v", addition.Key, names, repeat)
		}
	}
	return names
}

func (c *laterChecker) checkStartedOnce(name string) {
	started := map[Attempt]bool{}
	for _, stamp := range c.stampsOfJob[name] {
		if stamp.What != Started {
			continue
		}
		if started[stamp.Attempt] {
			c.report(StartedTwice, "%s", stamp.Attempt)
		}
		started[stamp.Attempt] = true
	}
}

// checkNothingElseIsIn finds the jobs that a retry added a second time, or that a refused request added.
func (c *laterChecker) checkNothingElseIsIn(batch OpenBatch, added []Accepted) {
	acknowledged := map[string]bool{}
	for _, job := range added {
		acknowledged[job.Name] = true
	}
	for name, job := range c.Jobs {
		if batchOf(name) == batch.Name && !acknowledged[name] {
			c.report(WrongAddition, "the API has %s, with the id %s, and no reply named it", name, job.JobID)
		}
	}
	for name := range c.stampsOfJob {
		if batchOf(name) == batch.Name && !acknowledged[name] {
			c.report(WrongAddition, "%s ran, and no reply named it", name)
		}
	}
}

// checkCompletesAfterClose has two witnesses: the user's last read before the close, and the order of the events.
func (c *laterChecker) checkCompletesAfterClose(batch OpenBatch) {
	if before := batch.BeforeClose; !before.Open || before.Condition == api.ConditionCompleted {
		c.report(CompletedEarly, "before its close, %s was %s with open: %t", batch.Name, before.Condition, before.Open)
	}

	events := c.eventsOfBatch[batch.Name]
	closed := slices.IndexFunc(events, func(e api.Event) bool { return e.Action == "Close" })
	completed := slices.IndexFunc(events, func(e api.Event) bool { return e.Batch.Condition == api.ConditionCompleted })
	switch {
	case closed < 0:
		c.report(WrongEvents, "the close of %s was acknowledged, and has no event", batch.Name)
	case completed < 0:
		c.report(NeverEnded, "%s was closed, and no event shows it Completed", batch.Name)
	case completed < closed:
		c.report(CompletedEarly, "event %s shows %s Completed, and event %s is its close", events[completed].ID, batch.Name, events[closed].ID)
	}
}
