package chaos

import (
	"fmt"

	"github.com/batchyard/batchyard/api"
)

// A replay is what a client knows that has read only the events.
type replay struct {
	jobs           map[string]api.JobStatus // the last status of each job that had no removal of its own
	batchOf        map[string]string        // from a job's name to its batch's
	removedBatches map[string]bool
}

func replayEvents(events []api.Event) replay {
	r := replay{
		jobs:           map[string]api.JobStatus{},
		batchOf:        map[string]string{},
		removedBatches: map[string]bool{},
	}
	for _, event := range events {
		switch {
		case event.Type == api.EventTypeBatchRemoved:
			r.removedBatches[event.Batch.Name] = true
		case event.Type == api.EventTypeJobRemoved:
			delete(r.jobs, event.Job.Name)
		case event.Job != nil:
			r.jobs[event.Job.Name] = *event.Job
			r.batchOf[event.Job.Name] = event.Batch.Name
		}
	}
	return r
}

func (r replay) removedWithItsBatch(job string) bool { return r.removedBatches[r.batchOf[job]] }

// eventsComeOnce checks that resuming the stream never repeated an event.
func (c *checker) eventsComeOnce() {
	seen := map[string]bool{}
	for _, event := range c.Events {
		if seen[event.ID] {
			c.report(WrongEvents, "event %s came twice", event.ID)
		}
		seen[event.ID] = true
	}
}

// eventsGiveTheSameState checks that replaying the events gives the jobs that the API has at the end.
func (c *checker) eventsGiveTheSameState() {
	replayed := replayEvents(c.Events)
	for name, job := range c.Jobs {
		fromEvents, hadEvent := replayed.jobs[name]
		if !hadEvent {
			// As far as the events say, the job is still as it was submitted.
			fromEvents = api.JobStatus{Attempt: 1, Phase: api.PhaseWaiting, Status: api.StateWaiting}
		}
		switch {
		case replayed.removedWithItsBatch(name):
			c.report(WrongEvents, "the events removed %s, but the API has it", name)
		case stateOf(fromEvents) != stateOf(job):
			c.report(WrongEvents, "the events leave %s as %s, but the API has %s", name, stateOf(fromEvents), stateOf(job))
		}
	}
	for name := range replayed.jobs {
		_, inAPI := c.Jobs[name]
		if !inAPI && !replayed.removedWithItsBatch(name) {
			c.report(WrongEvents, "%s is not in the API, and no event removed it", name)
		}
	}
}

// stateOf describes the part of a job's status on which the events and the API must agree.
func stateOf(job api.JobStatus) string {
	state := fmt.Sprint("attempt ", job.Attempt, " ", job.Status)
	// The reason of an unfinished job is left out, since why a job waits is worked out when it is read.
	if ended(job.Phase) {
		state += fmt.Sprintf(" (%s) at %v after %d restarts", job.Reason, job.Ended, job.Restarts)
	}
	if job.ExitCode != nil {
		state += fmt.Sprint(" with exit code ", *job.ExitCode)
	}
	return state
}
