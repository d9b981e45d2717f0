package batch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A sharedPod is a batch with one runner and one job.
type sharedPod struct {
	b        *Batch
	r        *Runner
	j        *Job
	settings Settings
}

// claimedRunner makes a runner that has not called yet.
func claimedRunner(requested Settings) sharedPod {
	s := sharedPod{
		b:        &Batch{Name: NewName("compute", second(0), func(int) int { return 0 }), ReusePods: true},
		j:        &Job{Attempt: 1, Phase: api.PhaseWaiting},
		settings: storyRevision.Resolve(requested),
	}
	s.b.Counts = api.Counts{Total: 1, Waiting: 1}
	s.r = s.b.ClaimRunner(storyRevision, 0, s.settings, "", momentAt(0).Epoch, second(0))
	s.r.Attempt.UID = "uid"
	return s
}

// busyRunner makes a runner that has been given the job in its first exchange.
func busyRunner(requested Settings) sharedPod {
	s := claimedRunner(requested)
	s.b.TakeCall(s.r, nil, RunnerCall{Process: "p", Number: 1, Pod: runningPod().Name}, second(1))
	s.b.Offer(s.r, s.j, storyRevision, s.settings, second(1))
	return s
}

// state gives the job's phase, reason and exit code, and whether it is queued.
func (s sharedPod) state() string {
	text := phaseAndReason(s.j.Phase, s.j.Cause)
	if a := s.j.Current; a != nil && a.ExitCode != nil {
		text += fmt.Sprint(" ", *a.ExitCode)
	}
	if s.j.Queued() {
		text += " queued"
	}
	return text
}

// endWith has the runner's Job fail with the pod.
func (s sharedPod) endWith(pod Pod, at int) FailedStart {
	var held *Job
	if s.r.Job != nil {
		held = s.j
	}
	job := ClusterJob{Verdict: api.PhaseFailed, Failed: 1, Ended: second(at)}
	_, failed := DecideRunner(s.b, s.r, held, readLive(seeing(job, pod)), momentAt(at))
	return failed
}

func exitOf(code int32) *RunEnd {
	if code == 0 {
		return &RunEnd{Kind: RunSucceeded, ExitCode: &code}
	}
	return &RunEnd{Kind: RunFailed, ExitCode: &code, Cause: Cause{Reason: ReasonExitCode}}
}

func TestARunsEndDecidesAsAPodsDoes(t *testing.T) {
	oneRetry := Settings{BackoffLimit: new(int32(1))}
	rule := func(action api.FailureAction, retries int32) Settings {
		on := api.FailurePolicyRuleOnExitCodes{Operator: api.OperatorIn, Values: []int32{3}}
		policy := &api.FailurePolicy{Rules: []api.FailurePolicyRule{{Action: action, OnExitCodes: on}}}
		return Settings{BackoffLimit: &retries, FailurePolicy: policy}
	}
	signalled := &RunEnd{Kind: RunCutShort, ExitCode: new(int32(0))}

	for name, c := range map[string]struct {
		settings Settings
		stopped  bool
		end      *RunEnd
		want     string
	}{
		"success":                     {end: exitOf(0), want: "Succeeded 0"},
		"failure":                     {end: exitOf(3), want: "Failed NonZeroExitCode 3"},
		"a retry is left":             {settings: oneRetry, end: exitOf(3), want: "Active Retrying 3"},
		"FailJob":                     {settings: rule(api.FailureActionFailJob, 5), end: exitOf(3), want: "Failed NonZeroExitCode 3"},
		"Ignore":                      {settings: rule(api.FailureActionIgnore, 0), end: exitOf(3), want: "Active Retrying 3"},
		"success before a stop":       {stopped: true, end: exitOf(0), want: "Succeeded 0"},
		"failure before a stop":       {stopped: true, end: exitOf(3), want: "Failed NonZeroExitCode 3"},
		"a stop takes the retry":      {settings: oneRetry, stopped: true, end: exitOf(3), want: "Stopped StopRequested 3"},
		"exit 0 on a stop":            {stopped: true, end: signalled, want: "Stopped StopRequested 0"},
		"exit 0 on another signal":    {end: signalled, want: "Active 0"},
		"not started":                 {end: &RunEnd{Kind: RunNotStarted}, want: "Active Retrying queued"},
		"not started, and is stopped": {stopped: true, end: &RunEnd{Kind: RunNotStarted}, want: "Stopped StopRequested"},
	} {
		s := busyRunner(c.settings)
		if c.stopped {
			s.j.RequestStop(StopRequested(), second(2))
		}
		s.b.TakeCall(s.r, s.j, RunnerCall{Process: "p", Number: 2, End: c.end}, second(3))
		if got := s.state(); got != c.want {
			t.Errorf("%s: the job is %q, want %q", name, got, c.want)
		}
	}
}

func TestAPodsEndHasOneVictimAtMost(t *testing.T) {
	killed := func(reason string, word *LastWord) Pod {
		pod := exitedPod(137, 5)
		pod.Cause = Cause{Reason: reason}
		pod.LastWord = word
		return pod
	}
	for name, c := range map[string]struct {
		pod  Pod
		want string
	}{
		"out of memory":               {killed(ReasonOOMKilled, nil), "Failed OOMKilled 137"},
		"evicted":                     {killed(ReasonEvicted, nil), "Failed Evicted"},
		"the runner's own exit code":  {killed(ReasonExitCode, nil), "Failed Evicted"},
		"the reply never came":        {killed(ReasonEvicted, &LastWord{Process: "p", Number: 1}), "Active Retrying queued"},
		"the result was never sent":   {killed(ReasonEvicted, &LastWord{Process: "p", Number: 2, End: exitOf(0)}), "Succeeded 0"},
		"another process's last word": {killed(ReasonEvicted, &LastWord{Process: "q", Number: 1}), "Failed Evicted"},
	} {
		s := busyRunner(Settings{})
		s.endWith(c.pod, 6)
		if got := s.state(); got != c.want || s.b.Live != 0 {
			t.Errorf("%s: the job is %q, want %q; %d slots are held", name, got, c.want, s.b.Live)
		}
	}
}

func TestAnOrphanedRunIsNeitherRetriedNorShownAsStopped(t *testing.T) {
	for _, stopped := range []bool{false, true} {
		s := busyRunner(Settings{BackoffLimit: new(int32(1))})
		if stopped {
			s.j.RequestStop(StopRequested(), second(2))
		}
		DecideRunner(s.b, s.r, s.j, Observation{TakenOver: true, Pods: []Pod{runningPod()}}, momentAt(3))
		if got := s.state(); got != "Failed Orphaned" {
			t.Errorf("stopped %t: the job is %q", stopped, got)
		}
	}
}

func TestSilenceAloneEndsNoRun(t *testing.T) {
	s := busyRunner(Settings{})
	muchLater := 10 * 3600
	s.b.ReviewRunners(Review{Runners: []*Runner{s.r}, Held: map[int32]*Job{0: s.j}}, second(muchLater))
	step, _ := DecideRunner(s.b, s.r, s.j, seeing(ClusterJob{}, runningPod()), momentAt(muchLater))
	if step.Action != ActionNone || !s.j.Running {
		t.Errorf("the action is %d and the job is %q", step.Action, s.state())
	}
}

func TestAStopThatARunnerDoesNotHearDeletesItsPod(t *testing.T) {
	s := busyRunner(Settings{})
	s.j.RequestStop(StopRequested(), second(2))
	actionAt := func(at int) Action {
		s.b.ReviewRunners(Review{Runners: []*Runner{s.r}, Held: map[int32]*Job{0: s.j}}, second(at))
		step, _ := DecideRunner(s.b, s.r, s.j, seeing(ClusterJob{}, runningPod()), momentAt(at))
		return step.Action
	}
	if early, late := actionAt(3), actionAt(8); early != ActionNone || late != ActionDeleteJob {
		t.Errorf("the actions are %d and then %d", early, late)
	}
}

func TestARunnerWithNoJobThatIsNotSeenToExitLosesItsPodAndCostsNoJob(t *testing.T) {
	s := busyRunner(Settings{})
	s.b.Suspended = true
	s.b.TakeCall(s.r, s.j, RunnerCall{Process: "p", Number: 2, End: exitOf(0)}, second(2))
	s.b.RetireOrServe(s.r, second(2))
	actionAt := func(at int) Action {
		s.b.ReviewRunners(Review{Runners: []*Runner{s.r}}, second(at))
		step, _ := DecideRunner(s.b, s.r, nil, seeing(ClusterJob{}, runningPod()), momentAt(at))
		return step.Action
	}

	early := actionAt(31)
	late := actionAt(32)
	if early != ActionNone || late != ActionDeleteJob || s.j.Phase != api.PhaseSucceeded {
		t.Errorf("the actions are %d and then %d, and the job is %q", early, late, s.state())
	}
}

func TestRunnersThatDieWithNoJobBackOffUntilTheStartTimeout(t *testing.T) {
	s := claimedRunner(Settings{StartTimeoutSeconds: new(int64(20))})
	var waits []time.Duration
	now := 1
	for s.endWith(exitedPod(1, now), now).Jobs == 0 {
		crew := s.b.Crew(0)
		if s.b.RunnersWanted(crew, 9, second(now)) != 0 ||
			s.b.RunnersWanted(crew, 9, crew.NotBefore) != 1 ||
			crew.waitCause().Reason != ReasonRunnerFailed {
			t.Fatalf("after a failure at %d s the crew is %+v", now, crew)
		}
		wait := crew.NotBefore.Sub(second(now))
		waits = append(waits, wait)
		now += int(wait.Seconds())
		s.r = s.b.ClaimRunner(storyRevision, 0, s.settings, "", momentAt(0).Epoch, second(now))
		s.r.Attempt.UID = "uid"
	}
	if got := fmt.Sprint(waits); got != "[1s 2s 4s 8s 16s]" {
		t.Errorf("before jobs were failed, the waits were %s", got)
	}
}

func TestARunnerThatNeverCallsFailsItsJobsAtTheStartTimeout(t *testing.T) {
	// The pod starts at 1 s. The clock runs from then, and for no less than leastTimeToCall.
	for timeout, deadline := range map[int64]int{2: 11, 30: 31} {
		s := claimedRunner(Settings{StartTimeoutSeconds: &timeout})
		stepAt := func(at int) Step {
			step, _ := DecideRunner(s.b, s.r, nil, readLive(seeing(ClusterJob{}, runningPod())), momentAt(at))
			return step
		}

		early := stepAt(deadline - 1)
		if early.Action != ActionNone || !early.LookAt.Equal(second(deadline)) || !s.r.starting() {
			t.Fatalf("time-out %d: just before the deadline the step is %+v", timeout, early)
		}
		stepAt(deadline) // one decision gives up, and the next acts on that
		if late := stepAt(deadline); late.Action != ActionDeleteJob {
			t.Fatalf("time-out %d: at the deadline the step is %+v", timeout, late)
		}

		failed := s.endWith(exitedPod(143, deadline+1), deadline+1)
		s.j.Updated = second(0)
		covered := failed.Jobs > 0 && failed.Covers(s.r, s.j, s.settings, second(deadline+1))
		if !covered || failed.Cause.Reason != ReasonStartTimeout || !strings.Contains(failed.Cause.Message, "url") {
			t.Errorf("time-out %d: the runner's end gives %+v", timeout, failed)
		}
	}
}

func TestARunnerGivesItsSlotUpBetweenJobs(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Batch)
		at     int
		stays  bool
	}{
		"nothing is wrong":   {func(*Batch) {}, 3, true},
		"a request is due":   {func(b *Batch) { b.RequestRestart(nil, nil, second(2)) }, 3, true},
		"the batch is held":  {func(b *Batch) { b.Suspended = true }, 3, false},
		"others wait":        {func(b *Batch) { b.ensureCrew(0).Keep = new(int32(0)) }, 3, false},
		"a limit is lowered": {func(b *Batch) { b.MaxParallel = 1; b.ensureCrew(7).Serving = 1 }, 3, false},
		"it is old":          {func(*Batch) {}, 1 + int(runnerLife.Seconds()), false},
	} {
		s := busyRunner(Settings{})
		c.change(s.b)
		s.b.TakeCall(s.r, s.j, RunnerCall{Process: "p", Number: 2, End: exitOf(0)}, second(c.at))
		s.b.RetireOrServe(s.r, second(c.at))
		if s.r.serving() != c.stays || s.j.Phase != api.PhaseSucceeded {
			t.Errorf("%s: the runner stays: %v; its job is %q", name, s.r.serving(), s.state())
		}
	}
}

func TestAJobIsOfferedOnlyAPodThatSuitsIt(t *testing.T) {
	for name, c := range map[string]struct {
		next Settings
		want OfferResult
	}{
		"another command":            {Settings{Command: []string{"other"}, TimeLimitSeconds: new(int64(60))}, OfferTaken},
		"another user":               {Settings{RunAsUser: new(int64(7))}, OfferWrongPod},
		"more time than the pod has": {Settings{TimeLimitSeconds: new(int64(3600))}, OfferRunnerSpent},
	} {
		s := busyRunner(Settings{TimeLimitSeconds: new(int64(60))})
		s.b.TakeCall(s.r, s.j, RunnerCall{Process: "p", Number: 2, End: exitOf(0)}, second(3))
		next := &Job{Key: JobKey{Seq: 1}, Attempt: 1, Phase: api.PhaseWaiting}
		got := s.b.Offer(s.r, next, storyRevision, storyRevision.Resolve(c.next), second(3))
		if got != c.want || next.Queued() == (got == OfferTaken) || (next.Shape != 0) != (got == OfferWrongPod) {
			t.Errorf("%s: the result is %d, want %d; the job is %+v", name, got, c.want, next)
		}
	}
}

func TestARunnersFirstJobIsNeverLongerThanItsPodWasMadeFor(t *testing.T) {
	const afterALongPull = 2000
	for limit, want := range map[int64]OfferResult{30: OfferTaken, 60: OfferTaken, 61: OfferRunnerSpent} {
		s := claimedRunner(Settings{TimeLimitSeconds: new(int64(60))})
		s.b.TakeCall(s.r, nil, RunnerCall{Process: "p", Number: 1}, second(afterALongPull))
		settings := storyRevision.Resolve(Settings{TimeLimitSeconds: &limit})
		if got := s.b.Offer(s.r, s.j, storyRevision, settings, second(afterALongPull)); got != want {
			t.Errorf("with a limit of %d the result is %d, want %d", limit, got, want)
		}
	}
}

func TestABatchGetsAsManyRunnersAsItsBacklogIsWorth(t *testing.T) {
	for _, c := range []struct {
		waiting     int
		meanSeconds float64
		meanAge     time.Duration
		want        int32
	}{
		{waiting: 3000, want: fewestRunners},
		{waiting: 3000, meanSeconds: 0.002, want: fewestRunners},
		{waiting: 3000, meanSeconds: 0.002, meanAge: 100 * time.Millisecond, want: fewestRunners},
		{waiting: 100_000, meanSeconds: 0.001, want: 50},
		{waiting: 3000, meanSeconds: 1, want: MaxRunners},
		{waiting: 40, meanSeconds: 0.001, meanAge: 2 * time.Second, want: 40},
	} {
		b := &Batch{ReusePods: true, Counts: api.Counts{Waiting: c.waiting}, Crews: Crews{Runs: 1000, Seconds: 1000 * c.meanSeconds}}
		b.Crews.Worth = b.runnersWorth(c.meanAge)
		if got := b.MostSlots(); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestStuckRunnersGetNoMoreOfTheirKindAndLeaveSlotsForOthers(t *testing.T) {
	stuck := Crew{Shape: 1, Starting: fewestRunners, Cause: Cause{Reason: ReasonUnschedulable}}
	b := &Batch{ReusePods: true, Live: fewestRunners, Crews: Crews{ByShape: []Crew{stuck}}}

	if wanted := b.RunnersWanted(stuck, 20, second(0)); wanted != 0 {
		t.Errorf("the stuck crew wants %d more runners", wanted)
	}
	if wanted := b.RunnersWanted(b.Crew(2), 1, second(0)); wanted != 1 {
		t.Errorf("another crew with one job wants %d runners", wanted)
	}
	if free := b.MostSlots() - b.Live; free != fewestRunners {
		t.Errorf("the batch has %d slots left", free)
	}
}

func TestARunnersNameIsNoJobs(t *testing.T) {
	s := claimedRunner(Settings{})
	name := JobName(s.b.Name, s.r.Key.Seq)
	if _, _, isJob := ParseJobName(name); isJob || len(name) != JobNameLength {
		t.Errorf("the runner is named %s", name)
	}
}
