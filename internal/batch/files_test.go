package batch

import (
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestARunSucceedsOnlyWithItsOutputsStored(t *testing.T) {
	with := func(end *RunEnd, outputs OutputsEnd) *RunEnd {
		end.Outputs = outputs
		return end
	}
	for name, c := range map[string]struct {
		end               *RunEnd
		want, outputError string
	}{
		"all stored":                  {with(exitOf(0), OutputsEnd{Stored: true}), "Succeeded 0", ""},
		"one missing":                 {with(exitOf(0), OutputsEnd{Error: "a is too large."}), "Failed OutputsNotStored 74", "a is too large."},
		"a runner that knows of none": {exitOf(0), "Failed OutputsNotStored 74", outputsCutOff},
		"a failure keeps its cause":   {with(exitOf(3), OutputsEnd{Error: "a is too large."}), "Failed NonZeroExitCode 3", "a is too large."},
		"a failure with all stored":   {with(exitOf(3), OutputsEnd{Stored: true}), "Failed NonZeroExitCode 3", ""},
	} {
		s := busyRunner(Settings{Outputs: new(true)})
		s.b.TakeCall(s.r, s.j, RunnerCall{Process: "p", Number: 2, End: c.end}, second(3))
		if got := s.b.JobStatus(s.j, nil).OutputError; s.state() != c.want || got != c.outputError {
			t.Errorf("%s: the job is %q with the outputError %q", name, s.state(), got)
		}
	}
}

func TestAPodThatEndsWhileOutputsAreStoredGivesTheJobItsCause(t *testing.T) {
	s := busyRunner(Settings{Outputs: new(true)})
	pod := runningPod()
	pod.State = api.PodStateFailed
	pod.Done = true
	pod.Cause = Cause{Reason: ReasonEvicted}
	pod.LastWord = &LastWord{Process: "p", Number: 2, End: exitOf(0)}

	s.endWith(pod, 5)
	if got := s.b.JobStatus(s.j, nil).OutputError; s.state() != "Failed Evicted 0" || got != outputsCutOff {
		t.Errorf("the job is %q with the outputError %q", s.state(), got)
	}
}

func TestInputsThatEndEveryPodFailTheirJob(t *testing.T) {
	for name, c := range map[string]struct {
		settings Settings
		want     string
	}{
		"files":     {Settings{Files: []api.InputFile{{Path: "a"}}}, "Failed InputsNotFetched"},
		"upstream":  {Settings{Upstream: new(true)}, "Failed InputsNotFetched"},
		"no inputs": {Settings{Outputs: new(true)}, "Active Retrying queued"},
	} {
		s := busyRunner(c.settings)
		for number := range int64(maxFalseStarts) {
			if number > 0 {
				s.b.Offer(s.r, s.j, storyRevision, s.settings, second(2))
			}
			s.b.TakeCall(s.r, s.j, RunnerCall{Process: "p", Number: number + 2, End: &RunEnd{Kind: RunNotStarted}}, second(2))
		}
		if got := s.state(); got != c.want {
			t.Errorf("%s: the job is %q, want %q", name, got, c.want)
		}
	}
}

func TestARetryThatNeverStartsSaysThatItDroppedTheOutputs(t *testing.T) {
	s := busyRunner(Settings{Outputs: new(true), BackoffLimit: new(int32(1))})
	failed := exitOf(3)
	failed.Outputs.Stored = true
	s.b.TakeCall(s.r, s.j, RunnerCall{Process: "p", Number: 2, End: failed}, second(2))
	s.j.EndBackoff(second(20))
	s.b.Offer(s.r, s.j, storyRevision, s.settings, second(20))
	s.j.RequestStop(StopRequested(), second(21))
	s.b.TakeCall(s.r, s.j, RunnerCall{Process: "p", Number: 3, End: &RunEnd{Kind: RunNotStarted}}, second(22))

	ownPods := &Attempt{Policy: AttemptPolicy{Outputs: true}, Phase: api.PhaseStopped, Pods: []Pod{
		{Started: second(1), Outputs: OutputsEnd{Stored: true}},
		{Started: second(20), Outputs: OutputsEnd{NeverRan: true}},
	}}
	for kind, a := range map[string]*Attempt{"shared pods": s.j.Current, "its own pods": ownPods} {
		if got := a.outputError(); got != outputsDropped {
			t.Errorf("in %s the outputError is %q", kind, got)
		}
	}
}
