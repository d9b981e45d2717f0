package chaos

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/batchyard/batchyard/api"
)

// The kinds of finding that only a run in shared pods has.
const (
	StartedTwice = "attempt started twice"
	RanAgain     = "job ran again with no cause"
	WrongOutput  = "wrong report or log"
	WrongCounts  = "counts do not add up"
	OverLimit    = "maxParallel exceeded"
)

// A runnerChecker indexes the evidence of a run in shared pods, and collects the findings of each check.
type runnerChecker struct {
	RunnerEvidence
	// shared makes the checks that are the same in both kinds of run, and holds the findings.
	shared *checker

	records   map[Attempt][]RunnerRecord
	lastInPod map[string]Attempt // the last attempt that started in each pod
}

// CheckRunners returns all that is wrong with a run in shared pods.
func CheckRunners(evidence RunnerEvidence) []Finding {
	c := &runnerChecker{
		RunnerEvidence: evidence,
		shared:         &checker{Evidence: Evidence{Events: evidence.Events, Jobs: evidence.Jobs}},
		records:        group(evidence.Records, func(r RunnerRecord) Attempt { return r.Attempt }),
		lastInPod:      map[string]Attempt{},
	}
	for _, record := range evidence.Records {
		c.lastInPod[record.Pod] = record.Attempt
	}

	c.everyJobEnds()
	c.eachAttemptStartsOnce()
	c.attemptsDoNotOverlap()
	c.resultsAreTrue()
	c.logsAreTheirOwn()
	c.countsAddUp()
	c.maxParallelHolds()
	c.shared.phasesMoveForward()
	c.shared.eventsComeOnce()
	c.shared.eventsGiveTheSameState()
	for _, leftover := range c.Leftovers {
		c.report(LeftBehind, "%s", leftover)
	}
	return c.shared.findings
}

func (c *runnerChecker) report(kind, format string, args ...any) {
	c.shared.report(kind, format, args...)
}

// batchOf takes the name of a job or of a runner.
func batchOf(name string) string { return name[:max(0, strings.LastIndexByte(name, '-'))] }

// history gives a job's attempts. The status of a job that had only one says all that there is.
func (c *runnerChecker) history(job api.JobStatus) []api.Attempt {
	if job.Attempt > 1 {
		return c.Attempts[job.Name]
	}
	return []api.Attempt{{
		Attempt:     job.Attempt,
		Phase:       job.Phase,
		Reason:      job.Reason,
		Message:     job.Message,
		ExitCode:    job.ExitCode,
		Report:      job.Report,
		PodStatuses: job.PodStatuses,
	}}
}

// recorded gives the attempt's first record of one kind, such as Finished.
func (c *runnerChecker) recorded(attempt Attempt, what string) (record RunnerRecord, found bool) {
	i := slices.IndexFunc(c.records[attempt], func(r RunnerRecord) bool { return r.What == what })
	if i < 0 {
		return RunnerRecord{}, false
	}
	return c.records[attempt][i], true
}

func (c *runnerChecker) everyJobEnds() {
	listed := map[string]int{}
	for name, job := range c.Jobs {
		listed[batchOf(name)]++
		if !ended(job.Phase) {
			c.report(NeverEnded, "%s is %s: %s %s", name, job.Status, job.Reason, job.Message)
		}
	}
	for _, submit := range c.Submits {
		if listed[submit.Name] != submit.Jobs {
			c.report(Lost, "%s was submitted with %d jobs, and lists %d", submit.Name, submit.Jobs, listed[submit.Name])
		}
	}
}

// eachAttemptStartsOnce also checks that the API knows of every attempt that started.
func (c *runnerChecker) eachAttemptStartsOnce() {
	for attempt, records := range c.records {
		var pods []string
		for _, record := range records {
			if record.What == Started {
				pods = append(pods, record.Pod)
			}
		}
		if len(pods) > 1 {
			c.report(StartedTwice, "%s started in the pods %v", attempt, pods)
		}

		history := c.history(c.Jobs[attempt.Job])
		if !slices.ContainsFunc(history, func(a api.Attempt) bool { return a.Attempt == attempt.Number }) {
			c.report(Lost, "%s ran, and is not in the job's history", attempt)
		}
	}
}

// attemptsDoNotOverlap checks that no program writes once a later one has started, of its job or in its pod.
func (c *runnerChecker) attemptsDoNotOverlap() {
	latestOfJob := map[string]int32{}
	latestInPod := map[string]Attempt{}
	for _, record := range c.Records {
		if record.Number < latestOfJob[record.Job] {
			c.report(TwoLive, "%s was running after attempt %d had started", record.Attempt, latestOfJob[record.Job])
		}
		latestOfJob[record.Job] = max(latestOfJob[record.Job], record.Number)

		if record.What == Started {
			latestInPod[record.Pod] = record.Attempt
		}
		if latestInPod[record.Pod] != record.Attempt {
			c.report(TwoLive, "%s was running in pod %s beside %s", record.Attempt, record.Pod, latestInPod[record.Pod])
		}
	}
}

func (c *runnerChecker) countsAddUp() {
	for name, jobs := range group(slices.Collect(maps.Values(c.Jobs)), func(job api.JobStatus) string { return batchOf(job.Name) }) {
		want := countJobs(jobs)
		got := c.Batches[name].Counts
		if !reflect.DeepEqual(got, want) {
			c.report(WrongCounts, "%s has the counts %+v, and its jobs come to %+v", name, got, want)
		}
	}
}

func countJobs(jobs []api.JobStatus) api.Counts {
	counts := api.Counts{Total: len(jobs)}
	for _, job := range jobs {
		switch job.Phase {
		case api.PhaseWaiting:
			counts.Waiting++
		case api.PhaseActive:
			counts.Active++
		case api.PhaseSucceeded:
			counts.Succeeded++
		case api.PhaseStopped:
			counts.Stopped++
		case api.PhaseFailed:
			counts.Failed++
			if counts.FailedByReason == nil {
				counts.FailedByReason = map[string]int{}
			}
			counts.FailedByReason[job.Reason]++
		}
	}
	return counts
}
