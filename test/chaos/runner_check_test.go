package chaos

import (
	"fmt"
	"slices"
	"testing"

	"github.com/batchyard/batchyard/api"
)

// The attempts of soundRunnerRun.
var (
	succeeds = Attempt{"batch-a", 1}
	killed   = Attempt{"batch-b", 1}
	rerun    = Attempt{"batch-b", 2}
	fails    = Attempt{"batch-c", 1}
)

// ownEnd is the result of an attempt whose program exited by itself.
func ownEnd(attempt Attempt, pod string, exitCode int32) api.Attempt {
	result := api.Attempt{
		Attempt:     attempt.Number,
		Phase:       api.PhaseSucceeded,
		ExitCode:    &exitCode,
		Report:      &api.Report{Message: attempt.signature()},
		PodStatuses: []api.PodStatus{{Name: pod}},
	}
	if exitCode != 0 {
		result.Phase = api.PhaseFailed
		result.Reason = "NonZeroExitCode"
	}
	return result
}

func cutShort(number int32, pod string, phase api.Phase, reason string) api.Attempt {
	return api.Attempt{Attempt: number, Phase: phase, Reason: reason, PodStatuses: []api.PodStatus{{Name: pod}}}
}

// setHistory changes a job in all that the API says, so that a test can spoil one thing at a time.
func (e *RunnerEvidence) setHistory(name string, history ...api.Attempt) {
	last := history[len(history)-1]
	e.Attempts[name] = history
	e.Jobs[name] = api.JobStatus{
		Name:        name,
		Attempt:     last.Attempt,
		Phase:       last.Phase,
		Status:      api.State(last.Phase),
		Reason:      last.Reason,
		ExitCode:    last.ExitCode,
		Report:      last.Report,
		PodStatuses: last.PodStatuses,
	}

	var jobs []api.JobStatus
	e.Events = nil
	for _, job := range e.Jobs {
		jobs = append(jobs, job)
		e.Events = append(e.Events, changed(fmt.Sprint(len(jobs)), job))
	}
	e.Batches["batch"] = api.BatchStatus{Counts: countJobs(jobs)}
}

// soundRunnerRun has three jobs, and one runner at a time. The first runner is killed during its second job.
func soundRunnerRun() RunnerEvidence {
	firstRunner := Attempt{"batch-first", 1}
	secondRunner := Attempt{"batch-second", 1}
	e := RunnerEvidence{
		Submits:  []Submit{{Name: "batch", Jobs: 3, MaxParallel: 1}},
		Struck:   map[string]bool{"one": true},
		Stopped:  map[string]bool{},
		Restarts: map[string]int{},
		Batches:  map[string]api.BatchStatus{},
		Jobs:     map[string]api.JobStatus{},
		Attempts: map[string][]api.Attempt{},
		Logs: []Log{
			{succeeds, succeeds.signature() + "\n"},
			{killed, "[batchyard: the log of pod one was not captured]\n"},
		},
		KubeJobs: []*KubeJob{{Attempt: firstRunner, FirstVersion: 10}, {Attempt: secondRunner, FirstVersion: 20}},
		Pods:     []*Pod{{Attempt: firstRunner, LiveUntil: 15}, {Attempt: secondRunner, LiveUntil: 25}},
		Records: []RunnerRecord{
			{Record{succeeds, Started, 0}, "one"},
			{Record{succeeds, Finished, 0}, "one"},
			{Record{killed, Started, 0}, "one"},
			{Record{rerun, Started, 0}, "two"},
			{Record{rerun, Finished, 0}, "two"},
			{Record{fails, Started, 0}, "two"},
			{Record{fails, Finished, 3}, "two"},
		},
	}
	e.setHistory(succeeds.Job, ownEnd(succeeds, "one", 0))
	e.setHistory(killed.Job, cutShort(1, "one", api.PhaseFailed, "Evicted"), ownEnd(rerun, "two", 0))
	e.setHistory(fails.Job, ownEnd(fails, "two", 3))
	return e
}

func TestRunnerCheckerFindsEachKindOfViolation(t *testing.T) {
	type evidence = RunnerEvidence
	insert := func(e *evidence, at int, attempt Attempt, what, pod string) {
		e.Records = slices.Insert(e.Records, at, RunnerRecord{Record{attempt, what, 0}, pod})
	}
	stopLast := func(e *evidence) { e.setHistory(fails.Job, cutShort(1, "two", api.PhaseStopped, "StopRequested")) }
	runAfterSuccess := func(e *evidence) {
		insert(e, 3, killed, Finished, "one")
		e.setHistory(killed.Job, ownEnd(killed, "one", 0), ownEnd(rerun, "two", 0))
	}
	failToFetch := func(e *evidence, struckPods ...string) {
		for _, pod := range struckPods {
			e.Struck[pod] = true
			e.Handouts = append(e.Handouts, Handout{killed, pod})
		}
		e.Records = slices.Delete(e.Records, 2, 3)
		e.setHistory(killed.Job, cutShort(1, "one", api.PhaseFailed, "InputsNotFetched"), ownEnd(rerun, "two", 0))
	}

	for name, c := range map[string]struct {
		spoil func(*evidence)
		want  string
	}{
		"a sound run":    {func(*evidence) {}, ""},
		"a job is gone":  {func(e *evidence) { e.Submits[0].Jobs++ }, Lost},
		"a job hangs":    {func(e *evidence) { e.setHistory(fails.Job, cutShort(1, "two", api.PhaseActive, "")) }, NeverEnded},
		"a Secret stays": {func(e *evidence) { e.Leftovers = []string{"Secret s"} }, LeftBehind},
		"an attempt ran that the API does not know": {
			func(e *evidence) { insert(e, 7, Attempt{fails.Job, 2}, Started, "two") }, Lost,
		},
		"a victim does not run again": {func(e *evidence) {
			e.Records = slices.Delete(e.Records, 3, 5)
			e.setHistory(killed.Job, e.Attempts[killed.Job][0])
		}, Lost},

		"an attempt starts twice":       {func(e *evidence) { insert(e, 2, succeeds, Started, "one") }, StartedTwice},
		"a job runs after its success":  {runAfterSuccess, RanAgain},
		"the same, on request":          {func(e *evidence) { runAfterSuccess(e); e.Restarts[killed.Job] = 1 }, ""},
		"two programs overlap in a pod": {func(e *evidence) { insert(e, 6, rerun, Alive, "two") }, TwoLive},
		"a victim outlives its attempt": {func(e *evidence) {
			insert(e, 4, killed, Alive, "one")
			e.Submits[0].MaxParallel = 2
		}, TwoLive},

		"a success never ran": {func(e *evidence) {
			e.Records = e.Records[2:]
			e.Logs = nil
		}, WrongResult},
		"exit 0 on SIGTERM is a success": {func(e *evidence) { e.Records[1].What = Terminated }, WrongResult},
		"a failure counts as success":    {func(e *evidence) { e.Records[1].ExitCode = 1 }, WrongResult},
		"a success counts as failure":    {func(e *evidence) { e.Records[6].ExitCode = 0 }, WrongResult},
		"another exit code":              {func(e *evidence) { e.Records[6].ExitCode = 4 }, WrongResult},
		"another pod":                    {func(e *evidence) { e.setHistory(fails.Job, ownEnd(fails, "one", 3)) }, WrongResult},
		"a victim of no fault":           {func(e *evidence) { e.Struck = nil }, WrongResult},
		"a result dies with its runner":  {func(e *evidence) { insert(e, 3, killed, Finished, "one") }, ""},
		"a runner dies, and an earlier result with it": {func(e *evidence) {
			e.Stopped[succeeds.Job] = true
			e.setHistory(succeeds.Job, cutShort(1, "one", api.PhaseFailed, "Evicted"))
		}, WrongResult},
		"no inputs, after three struck pods": {func(e *evidence) { failToFetch(e, "x", "y", "one") }, ""},
		"no inputs, after two":               {func(e *evidence) { failToFetch(e, "x", "one") }, WrongResult},
		"no inputs, for a program that ran": {func(e *evidence) {
			failToFetch(e, "x", "y", "one")
			insert(e, 2, killed, Started, "one")
		}, WrongResult},
		"a stop on request":           {func(e *evidence) { stopLast(e); e.Stopped[fails.Job] = true }, ""},
		"a batch's restart skips one": {func(e *evidence) { stopLast(e); e.Stopped["batch"] = true }, Lost},

		"another job's report": {func(e *evidence) { e.Jobs[fails.Job].Report.Message = succeeds.signature() }, WrongOutput},
		"no report":            {func(e *evidence) { e.Attempts[rerun.Job][1].Report = nil }, WrongOutput},
		"another job's log":    {func(e *evidence) { e.Logs[1].Text = e.Logs[0].Text }, WrongOutput},
		"a log twice":          {func(e *evidence) { e.Logs[0].Text += e.Logs[0].Text }, WrongOutput},
		"a slow transfer":      {func(e *evidence) { e.Logs[0].Text += "batchyard-runner has no reply from a server\n" }, ""},
		"no log":               {func(e *evidence) { e.Logs[0].Text = "" }, WrongOutput},

		"a count is off":      {func(e *evidence) { e.Batches["batch"].Counts.FailedByReason["Evicted"]++ }, WrongCounts},
		"an event is missing": {func(e *evidence) { e.Events = e.Events[1:] }, WrongEvents},

		"a runner comes before its slot is free": {func(e *evidence) { e.Pods[0].LiveUntil = 21 }, OverLimit},
		"two runners work at once": {func(e *evidence) {
			e.Records = slices.Concat(e.Records[5:], e.Records[:5])
		}, OverLimit},
		"two Jobs for one runner": {func(e *evidence) { e.KubeJobs = append(e.KubeJobs, e.KubeJobs[0]) }, CreatedTwice},
	} {
		spoiled := soundRunnerRun()
		c.spoil(&spoiled)
		findings := CheckRunners(spoiled)
		if (len(findings) == 0) != (c.want == "") || slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind != c.want }) {
			t.Errorf("%s: got %v, want only %q", name, findings, c.want)
		}
	}
}

// Such a job is also lost, so this case does not fit the table above.
func TestRunnerCheckerFindsAStopThatNobodyAskedFor(t *testing.T) {
	spoiled := soundRunnerRun()
	spoiled.setHistory(fails.Job, cutShort(1, "two", api.PhaseStopped, "StopRequested"))
	findings := CheckRunners(spoiled)
	if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == WrongResult }) {
		t.Errorf("got %v, want %q", findings, WrongResult)
	}
}
