package chaos

import (
	"fmt"
	"slices"

	"github.com/batchyard/batchyard/api"
)

// The kinds of finding.
const (
	Lost         = "job lost"
	NeverEnded   = "job never ended"
	CreatedTwice = "attempt created twice"
	TwoLive      = "two live attempts"
	MovedBack    = "phase moved back"
	WrongResult  = "wrong result"
	RanTooEarly  = "dependency ignored"
	LeftBehind   = "left behind"
	WrongEvents  = "events differ from the API"

	// These two are documented limits, and no violation.
	SecondPod = "Kubernetes started a second pod"
	Unseen    = "pod vanished while no replica watched"
)

// A Finding is one thing that the evidence shows.
type Finding struct{ Kind, Detail string }

func (f Finding) String() string { return f.Kind + ": " + f.Detail }

// Violation reports whether the finding breaks a guarantee.
func (f Finding) Violation() bool { return f.Kind != SecondPod && f.Kind != Unseen }

type checker struct {
	Evidence
	findings []Finding

	kubeJobs map[Attempt][]*KubeJob
	pods     map[Attempt][]*Pod
	records  map[Attempt][]Record
}

// Check returns all that is wrong with a run.
func Check(evidence Evidence) []Finding {
	c := &checker{
		Evidence: evidence,
		kubeJobs: group(evidence.KubeJobs, func(j *KubeJob) Attempt { return j.Attempt }),
		pods:     group(evidence.Pods, func(p *Pod) Attempt { return p.Attempt }),
		records:  group(evidence.Records, func(r Record) Attempt { return r.Attempt }),
	}
	c.nothingIsLost()
	c.eachAttemptRunsOnce()
	c.attemptsTakeTurns()
	c.dependenciesComeFirst()
	c.phasesMoveForward()
	c.resultsAreTrue()
	c.eventsGiveTheSameState()
	for _, leftover := range c.Leftovers {
		c.find(LeftBehind, "%s", leftover)
	}
	return c.findings
}

func group[V any, K comparable](values []V, key func(V) K) map[K][]V {
	groups := map[K][]V{}
	for _, value := range values {
		groups[key(value)] = append(groups[key(value)], value)
	}
	return groups
}

func (c *checker) find(kind, format string, args ...any) {
	if finding := (Finding{kind, fmt.Sprintf(format, args...)}); !slices.Contains(c.findings, finding) {
		c.findings = append(c.findings, finding)
	}
}

func (a Attempt) String() string { return fmt.Sprintf("attempt %d of %s", a.Number, a.Job) }

func ended(phase api.Phase) bool { return phase != api.PhaseWaiting && phase != api.PhaseActive }

func (c *checker) nothingIsLost() {
	for _, job := range c.Accepted {
		switch _, known := c.Jobs[job.Name]; {
		case !known && !job.MayBeGone:
			c.find(Lost, "%s was acknowledged and never deleted", job.Name)
		case known && job.Deleted:
			c.find(LeftBehind, "%s was deleted and is still in the API", job.Name)
		}
	}
	for name, job := range c.Jobs {
		if !ended(job.Phase) {
			c.find(NeverEnded, "%s is %s (%s: %s)", name, job.Status, job.Reason, job.Message)
		}
	}
	for attempt := range c.kubeJobs {
		history, known := c.Attempts[attempt.Job]
		if known && !slices.ContainsFunc(history, func(a api.Attempt) bool { return a.Attempt == attempt.Number && a.Name != "" }) {
			c.find(Lost, "%s had a Kubernetes Job that its history does not show", attempt)
		}
	}
}

func (c *checker) recorded(attempt Attempt, what string) []Record {
	return slices.DeleteFunc(slices.Clone(c.records[attempt]), func(r Record) bool { return r.What != what })
}

// backoffLimit is how many times Kubernetes was asked to replace the attempt's failed pod.
func (c *checker) backoffLimit(attempt Attempt) int {
	if len(c.kubeJobs[attempt]) == 0 {
		return 0
	}
	return int(c.kubeJobs[attempt][0].BackoffLimit)
}

func (c *checker) eachAttemptRunsOnce() {
	for attempt, jobs := range c.kubeJobs {
		if len(jobs) > 1 {
			c.find(CreatedTwice, "%s had %d Kubernetes Jobs", attempt, len(jobs))
		}
	}
	for attempt := range c.records {
		switch starts := len(c.recorded(attempt, Started)); {
		case starts <= 1+c.backoffLimit(attempt):
		case len(c.kubeJobs[attempt]) == 1 && len(c.pods[attempt]) >= starts:
			c.find(SecondPod, "%s", attempt)
		default:
			c.find(CreatedTwice, "%s started %d containers", attempt, starts)
		}
	}
}

func (c *checker) attemptsTakeTurns() {
	byJob := group(c.KubeJobs, func(j *KubeJob) string { return j.Job })
	for _, pod := range c.Pods {
		for _, later := range byJob[pod.Job] {
			if later.Number > pod.Number && later.FirstVersion < pod.LiveUntil {
				c.find(TwoLive, "%s was created before the pod of attempt %d had ended", later.Attempt, pod.Number)
			}
		}
	}
	latest := map[string]int32{}
	for _, record := range c.Records {
		if record.Number < latest[record.Job] {
			c.find(TwoLive, "%s still ran after attempt %d had started", record.Attempt, latest[record.Job])
		}
		latest[record.Job] = max(latest[record.Job], record.Number)
	}
}

func (c *checker) dependenciesComeFirst() {
	needs, succeeded := map[string][]string{}, map[string]bool{}
	for _, job := range c.Accepted {
		needs[job.Name] = job.Needs
	}
	for _, record := range c.Records {
		for _, needed := range needs[record.Job] {
			if !succeeded[needed] && !c.mayHaveEndedUnseen(needed) {
				c.find(RanTooEarly, "%s ran before %s had succeeded", record.Attempt, needed)
			}
		}
		if record.What == Finished && record.ExitCode == 0 {
			succeeded[record.Job] = true
		}
	}
}

func (c *checker) mayHaveEndedUnseen(job string) bool {
	return slices.ContainsFunc(c.Attempts[job], func(a api.Attempt) bool {
		return a.Phase == api.PhaseSucceeded && c.unseen(Attempt{job, a.Attempt}, a.ExitCode)
	})
}

func (c *checker) phasesMoveForward() {
	var told []api.JobStatus
	for _, event := range c.Events {
		if event.Job != nil {
			told = append(told, *event.Job)
		}
	}
	for witness, statuses := range map[string][]api.JobStatus{"reads": c.Reads, "events": told} {
		for name, history := range group(statuses, func(j api.JobStatus) string { return j.Name }) {
			if final, known := c.Jobs[name]; known {
				history = append(history, final)
			}
			for i, now := range history[1:] {
				if was := history[i]; !follows(was, now) {
					c.find(MovedBack, "%s show %s going from attempt %d %s to attempt %d %s", witness, name, was.Attempt, was.Phase, now.Attempt, now.Phase)
				}
			}
		}
	}
}

func follows(was, now api.JobStatus) bool {
	if was.Attempt != now.Attempt {
		return was.Attempt < now.Attempt
	}
	return was.Phase == now.Phase || !ended(was.Phase) && now.Phase != api.PhaseWaiting
}

// resultsAreTrue reads the events too, since a deleted job has no history.
func (c *checker) resultsAreTrue() {
	for name, history := range c.Attempts {
		for _, a := range history {
			c.judge(Attempt{name, a.Attempt}, a.Phase, a.Reason, a.ExitCode)
		}
	}
	for _, event := range c.Events {
		if job := event.Job; job != nil {
			c.judge(Attempt{job.Name, job.Attempt}, job.Phase, job.Reason, job.ExitCode)
		}
	}
}

func (c *checker) judge(attempt Attempt, phase api.Phase, reason string, exitCode *int32) {
	retries := c.backoffLimit(attempt)
	if !ended(phase) || len(c.kubeJobs[attempt]) == 1 && len(c.recorded(attempt, Started)) > 1+retries {
		return
	}
	finished := c.recorded(attempt, Finished)
	interrupted := slices.ContainsFunc(c.pods[attempt], func(p *Pod) bool { return p.Interrupted })
	// A failure with retries left is not yet the attempt's result.
	for ; retries > 0 && len(finished) > 0 && finished[0].ExitCode != 0; retries-- {
		finished = finished[1:]
	}

	var right bool
	switch {
	case reason == "Orphaned" || reason == "Rejected" || reason == "StartTimeout": // no fault here warrants giving up
	case phase == api.PhaseStopped || reason == "Evicted":
		right = len(finished) == 0 || interrupted
	case len(finished) == 0:
		right = phase == api.PhaseFailed && interrupted
	default:
		own := finished[0].ExitCode
		right = (phase == api.PhaseSucceeded) == (own == 0) && (exitCode == nil || *exitCode == own)
	}
	switch {
	case right:
	case c.unseen(attempt, exitCode) && (phase == api.PhaseStopped || phase == api.PhaseSucceeded && interrupted):
		c.find(Unseen, "%s is %s", attempt, phase)
	default:
		c.find(WrongResult, "%s is %s (%s), but its container recorded %s", attempt, phase, reason, story(c.records[attempt]))
	}
}

// unseen reports whether the worker never saw the container's end, and had no way to.
func (c *checker) unseen(attempt Attempt, exitCode *int32) bool {
	return exitCode == nil && slices.ContainsFunc(c.pods[attempt], func(p *Pod) bool {
		return slices.ContainsFunc(c.Blind, func(s Spell) bool { return p.Vanished.After(s.From) && p.Vanished.Before(s.To) })
	})
}

func story(records []Record) (lines []string) {
	for _, record := range records {
		lines = append(lines, fmt.Sprint(record.What, "/", record.ExitCode))
	}
	return lines
}

func (c *checker) eventsGiveTheSameState() {
	rebuilt, batchOf, seen := map[string]api.JobStatus{}, map[string]string{}, map[string]bool{}
	removedBatches := map[string]bool{}
	for _, event := range c.Events {
		if seen[event.ID] {
			c.find(WrongEvents, "event %s came twice", event.ID)
		}
		switch seen[event.ID] = true; {
		case event.Type == api.EventTypeBatchRemoved:
			removedBatches[event.Batch.Name] = true
		case event.Type == api.EventTypeJobRemoved:
			delete(rebuilt, event.Job.Name)
		case event.Job != nil:
			rebuilt[event.Job.Name], batchOf[event.Job.Name] = *event.Job, event.Batch.Name
		}
	}
	for name, job := range c.Jobs {
		told, known := rebuilt[name]
		if !known {
			told = api.JobStatus{Attempt: 1, Phase: api.PhaseWaiting, Status: api.StateWaiting}
		}
		if removedBatches[batchOf[name]] {
			c.find(WrongEvents, "the events removed %s, but the API has it", name)
		} else if stateOf(told) != stateOf(job) {
			c.find(WrongEvents, "the events leave %s as %s, but the API has %s", name, stateOf(told), stateOf(job))
		}
	}
	for name := range rebuilt {
		if _, known := c.Jobs[name]; !known && !removedBatches[batchOf[name]] {
			c.find(WrongEvents, "%s is not in the API, and no event removed it", name)
		}
	}
}

func stateOf(job api.JobStatus) string {
	state := fmt.Sprint("attempt ", job.Attempt, " ", job.Status)
	if ended(job.Phase) { // why a job waits is derived when it is read
		state += fmt.Sprintf(" (%s) at %v after %d restarts", job.Reason, job.Ended, job.Restarts)
	}
	if job.ExitCode != nil {
		state += fmt.Sprint(" with exit code ", *job.ExitCode)
	}
	return state
}
