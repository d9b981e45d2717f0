package batch

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

type storyCase struct{ name, request, steps, want string }

func checkStories(t *testing.T, cases []storyCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := beginStory(t, c.request).play(c.steps).String(); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAHoldAppliesOnlyBeforeTheKubernetesJobExists(t *testing.T) {
	checkStories(t, []storyCase{
		{"at submit", "suspend: true, count: 2", "", "Waiting Suspended: Suspended Suspended"},
		{"resumed", "suspend: true", "resume, succeed 0", "Succeeded: Succeeded"},
		{"running work goes on", "count: 2", "start 0, suspend", "Active Suspended: Running Suspended"},
		{"and ends", "", "start 0, suspend 0, succeed 0", "Succeeded: Succeeded"},
		{"a claim is handed back", "", "claim 0, suspend 0, look 0", "Waiting: Suspended"},
		{"the next attempt is held", "", "start 0, suspend 0, restart 0, gone 0", "Waiting: Suspended#2"},
		{"a job's hold outlasts its batch's", "count: 2", "suspend, suspend 0, resume", "Waiting: Suspended Queued"},
		{"a batch's hold outlasts its job's", "", "suspend, suspend 0, resume 0", "Waiting Suspended: Suspended"},
		{"resume revives nothing", "suspend: true", "stop, resume, resume 0", "Stopped JobsStopped: StopRequested"},
	})
}

func TestAJobThatExistsIsAdoptedUnderAHold(t *testing.T) {
	s := beginStory(t, "").play("claim 0, suspend")
	if step := s.observe(0, Observation{UnansweredAt: s.now}); step.Action != ActionConfirm || !s.jobs[0].Live() {
		t.Fatalf("with a create unanswered: got %+v, %s", step, s)
	}
	s.observe(0, s.runningPod())
	if s.String() != "Active Suspended: Running" {
		t.Errorf("got %s", s)
	}
}

func TestTheLaterOfAStopAndARestartWins(t *testing.T) {
	checkStories(t, []storyCase{
		{"restart after stop", "count: 2", "start 0, stop, restart, gone 0", "Waiting: Queued#2 Queued#2"},
		{"stop after restart", "count: 2", "start 0, restart, stop, gone 0", "Stopped JobsStopped: StopRequested StopRequested"},
		{"a job's after its batch's", "count: 2", "stop, restart 1", "Active: StopRequested Queued#2"},
		{"a batch's after its job's", "count: 2", "start 0, restart 0, stop, gone 0", "Stopped JobsStopped: StopRequested StopRequested"},
		{"only the chosen phases", "count: 3", "succeed 0, fail 1, stop 2, restart Failed", "Active: Succeeded Queued#2 StopRequested"},
		{"no job in those phases", "", "succeed 0, restart Failed", "Succeeded: Succeeded"},
	})
}

func TestFailuresBeyondTheToleranceStopTheBatch(t *testing.T) {
	const one, over = "count: 3, tolerateFailures: '1'", "FailureToleranceExceeded"
	checkStories(t, []storyCase{
		{"with none, every job runs", "count: 2", "fail 0, succeed 1", "Failed JobsFailed: NonZeroExitCode Succeeded"},
		{"within it", one, "fail 0, succeed 1, succeed 2", "Succeeded FailuresTolerated: NonZeroExitCode Succeeded Succeeded"},
		{"beyond it", one, "fail 0, fail 1", "Failed " + over + ": NonZeroExitCode NonZeroExitCode " + over},
		{
			"a running job is shut down first",
			"count: 2, tolerateFailures: '0'",
			"start 1, fail 0",
			"Active " + over + ": NonZeroExitCode " + over,
		},
		{
			"a percentage rounds down",
			"count: 3, tolerateFailures: 33%",
			"fail 0",
			"Failed " + over + ": NonZeroExitCode " + over + " " + over,
		},
		{
			"a scale-down lowers a percentage",
			"count: 4, tolerateFailures: 25%",
			"fail 0, scale 2",
			"Failed " + over + ": NonZeroExitCode " + over,
		},
		{"a restart reopens it", one, "fail 0, fail 1, restart Failed Stopped", "Waiting: Queued#2 Queued#2 Queued#2"},
		{
			"an old failure stops no restart",
			"count: 2, tolerateFailures: '0'",
			"fail 0, restart Stopped",
			"Active: NonZeroExitCode Queued#2",
		},
		{
			"a failure that is retried is none",
			"count: 2, tolerateFailures: '0', jobScheduleDescriptions: [{restartPolicy: {when: OnFailure}}]",
			"fail 0",
			"Waiting: RestartBackoff#2 Queued",
		},
		{
			"a search goes on after its job's restart",
			"until: succeeded >= 2, tolerateFailures: '0'",
			"fail 0, restart 0, succeed 0",
			"Active: Succeeded#2 Queued",
		},
	})
}

func TestUntilMakesInstancesUpToItsCondition(t *testing.T) {
	const met, pair = "UntilConditionMet", "until: succeeded >= 1, maxParallel: 2"
	checkStories(t, []storyCase{
		{"one at a time", "until: succeeded >= 2", "succeed 0", "Active: Succeeded Queued"},
		{"met", "until: succeeded >= 2", "succeed 0, succeed 1", "Succeeded " + met + ": Succeeded Succeeded"},
		{"queued instances go", pair, "succeed 0", "Succeeded " + met + ": Succeeded"},
		{"so does one with no Job yet", pair, "claim 1, succeed 0, look 1", "Succeeded " + met + ": Succeeded"},
		{"started ones finish", pair, "start 1, succeed 0", "Active " + met + ": Succeeded Running"},
		{"and are judged", pair, "start 1, succeed 0, fail 1", "Failed " + met + ": Succeeded NonZeroExitCode"},
		{"it latches", "until: succeeded >= 1", "succeed 0, restart 0", "Waiting " + met + ": Queued#2"},
		{"count runs out", "until: succeeded >= 3, count: 2", "succeed 0, succeed 1", "Failed MaxInstancesReached: Succeeded Succeeded"},
		{"met by the last", "until: succeeded >= 2, count: 2", "succeed 0, succeed 1", "Succeeded " + met + ": Succeeded Succeeded"},
		{"a higher count goes on", "until: succeeded >= 3, count: 1", "succeed 0, scale 5", "Active: Succeeded Queued"},
		{"nobody reports the metric", "until: metrics.loss.min < 1, count: 1", "succeed 0", "Failed MaxInstancesReached: Succeeded"},
		{"a stop makes no more", "until: succeeded >= 2", "succeed 0, stop", "Failed UntilConditionNotMet: Succeeded StopRequested"},
	})
}

func TestScalingKeepsIndicesDense(t *testing.T) {
	s := beginStory(t, "count: 5, jobScheduleDescriptions: [{jobId: a}, {jobId: b}]").play("succeed 4, start 3, scale 3")
	if s.String() != "Waiting: Queued Queued Queued Removing" || s.b.Live != 1 {
		t.Fatalf("got %s with %d slots taken", s, s.b.Live)
	}
	var ids string
	for _, j := range s.play("gone 3, scale 6").jobs {
		if !j.Removed {
			ids += j.JobID + string('0'+j.Index)
		}
	}
	if ids != "a0b1a2b3a4b5" || s.b.Counts.Total != 6 || s.b.Counts.Waiting != 6 || s.b.Live != 0 {
		t.Errorf("got %s, %+v", ids, s.b)
	}
}

func TestUpdateRefusesWhatCannotScale(t *testing.T) {
	for want, c := range map[string]struct {
		batch  Batch
		update api.BatchUpdate
	}{
		"0 or more":        {Batch{}, api.BatchUpdate{MaxParallel: new(int32(-1)), Priority: new(int32(5))}},
		"from 1 to 100000": {Batch{}, api.BatchUpdate{Count: new(int32(MaxJobs + 1))}},
		"a single job":     {Batch{Type: api.BatchTypeJob, Count: 1}, api.BatchUpdate{Count: new(int32(2))}},
		"uses dependsOn":   {Batch{HasDependencies: true, Count: 2}, api.BatchUpdate{Count: new(int32(3))}},
	} {
		_, problems := c.batch.Update(c.update, c.batch.Created)
		if len(problems) != 1 || !strings.Contains(problems[0].Message, want) || c.batch.Priority != 0 {
			t.Errorf("%s: got %v", want, problems)
		}
	}
}

func TestDependantsFollowWhatTheyNeed(t *testing.T) {
	const waits, failed = "WaitingForDependency", "DependencyFailed"
	const chain = "jobScheduleDescriptions: [{jobId: a}, {jobId: b, dependsOn: [a]}, {dependsOn: [b]}]"
	const fanIn = "jobScheduleDescriptions: [{dependsOn: [a, b]}, {jobId: a}, {jobId: b}]"
	after := "after: [" + strings.Repeat("a", NameLength) + "]"
	checkStories(t, []storyCase{
		{"in order", chain, "succeed 0", "Active: Succeeded Queued " + waits},
		{"all are needed", fanIn, "succeed 1", "Active: " + waits + " Succeeded Queued"},
		{"a failure spreads", chain, "fail 0", "Failed JobsFailed: NonZeroExitCode " + failed + " " + failed},
		{"so does a stop", chain, "stop 0", "Stopped JobsStopped: StopRequested " + failed + " " + failed},
		{"and so does its restart", chain, "fail 0, restart 0", "Waiting: Queued#2 " + waits + "#2 " + waits + "#2"},
		{"but not past a stopped job", chain, "stop 1, fail 0, restart 0", "Active: Queued#2 StopRequested " + failed},
		{
			"restarting the dependant is not enough",
			chain,
			"fail 0, restart 1",
			"Failed JobsFailed: NonZeroExitCode " + failed + " " + failed,
		},
		{
			"a full restart keeps the order",
			chain,
			"succeed 0, succeed 1, succeed 2, restart",
			"Waiting: Queued#2 " + waits + "#2 " + waits + "#2",
		},
		{"removed first", fanIn, "succeed 1, scale 2", "Stopped JobsStopped: " + failed + " Succeeded"},
		{"removed after its success", fanIn, "succeed 1, succeed 2, scale 1", "Waiting: Queued"},

		{"a batch waits", after, "", "Waiting " + waits + ": " + waits},
		{"and runs", after, "upstream Met, succeed 0", "Succeeded: Succeeded"},
		{"a success is for good", after, "upstream Met, upstream Broken", "Waiting: Queued"},
		{"its upstream fails", after, "upstream Broken", "Stopped " + failed + ": " + failed},
		{"new jobs stop too", after, "upstream Broken, scale 2", "Stopped " + failed + ": " + failed + " " + failed},
		{"its upstream is restarted", after, "upstream Broken, upstream Pending", "Waiting " + waits + ": " + waits + "#2"},
	})
}

func TestADependantFollowsAChangeThatOneEditUndoes(t *testing.T) {
	s := beginStory(t, "jobScheduleDescriptions: [{jobId: a}, {jobId: b}, {jobId: c, dependsOn: [a, b]}, {dependsOn: [c]}]")
	s.lazy = true
	s.play("fail 0").updateDependants(0)
	s.play("restart 0, fail 1").updateDependants(0, 2, 1)
	s.catchUp()
	if s.String() != "Active: Queued#2 NonZeroExitCode DependencyFailed#2 DependencyFailed" {
		t.Errorf("got %s", s)
	}
}

func TestABatchThatIsSetAsideSaysSoAndSoDoItsJobs(t *testing.T) {
	b := &Batch{SetAside: "launch jobs", Condition: api.ConditionActive}
	queued := &Job{Phase: api.PhaseWaiting}
	running := &Job{Phase: api.PhaseActive, Running: true, Current: &Attempt{Phase: api.PhaseActive}}
	if b.Status(nil).Reason != ReasonSetAside || b.JobStatus(queued, nil).Reason != ReasonSetAside {
		t.Errorf("the batch says %q, and its queued job %q", b.Status(nil).Reason, b.JobStatus(queued, nil).Reason)
	}
	if status := b.JobStatus(running, nil); status.Reason != "" || !strings.Contains(status.Message, "may be out of date") {
		t.Errorf("its running job says %q: %s", status.Reason, status.Message)
	}

	b.Condition = api.ConditionCompleted
	b.Outcome = api.OutcomeFailed
	if status := b.Status(nil); status.Reason != ReasonJobsFailed || !strings.Contains(status.Message, "could not launch jobs") {
		t.Errorf("once completed, it says %q: %s", status.Reason, status.Message)
	}
}
