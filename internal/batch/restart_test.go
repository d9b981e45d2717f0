package batch

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
)

func withRestartPolicy(policy string) string {
	return "jobScheduleDescriptions: [{restartPolicy: {" + policy + "}}]"
}

func TestEachRestartPolicyCoversItsEnds(t *testing.T) {
	infrastructure := []string{ReasonStartTimeout, ReasonEvicted, ReasonOrphaned}
	failures := append([]string{ReasonExitCode, ReasonOOMKilled, ReasonDeadlineExceeded}, infrastructure...)
	for when, covered := range map[string][]string{
		"Never": nil, "OnInfrastructureFailure": infrastructure, "OnFailure": failures, "Always": append([]string{""}, failures...),
	} {
		for _, reason := range append([]string{"", ReasonRejected}, failures...) {
			s := beginStory(t, withRestartPolicy("when: "+when)).play("start 0")
			s.end(0, reason)
			if again := s.String() == "Waiting: RestartBackoff#2"; again != slices.Contains(covered, reason) || !again && s.b.Outcome == "" {
				t.Errorf("%s after %q: got %s", when, reason, s)
			}
		}
	}
}

func TestOnlyThePolicySpendsRestarts(t *testing.T) {
	const spent = "Failed JobsFailed: NonZeroExitCode"
	once := withRestartPolicy("when: OnFailure, maxRestarts: 1")
	reset := withRestartPolicy("when: OnFailure, maxRestarts: 1, resetAfterSeconds: 60")
	const fourFailures = "fail 0, fail 0, fail 0, fail 0"
	checkStories(t, []storyCase{
		{"maxRestarts", once, "fail 0, wait 10, fail 0", spent + "#2"},
		{"none", withRestartPolicy("when: Always, maxRestarts: 0"), "fail 0", spent},
		{"three by default", withRestartPolicy("when: OnFailure, backoffSeconds: 0"), fourFailures, spent + "#4"},
		{"no limit with Always", withRestartPolicy("when: Always, backoffSeconds: 0"), fourFailures, "Waiting: Queued#5"},
		{
			"until ends Always",
			"until: active > 0, " + withRestartPolicy("when: Always, backoffSeconds: 0"),
			fourFailures,
			"Failed UntilConditionMet: NonZeroExitCode#4",
		},
		{"a request spends none", once, "start 0, restart 0, gone 0, fail 0", "Waiting: RestartBackoff#3"},
		{"nor does a stop", once, "start 0, stop 0, gone 0, restart 0, fail 0", "Waiting: RestartBackoff#3"},
		{"nor does a hold", once, "claim 0, suspend, look 0, resume, fail 0", "Waiting: RestartBackoff#2"},
		{"a request skips the backoff", once, "fail 0, restart 0", "Waiting: Queued#2"},
		{"a stop ends the backoff", once, "fail 0, stop 0, wait 10", "Stopped JobsStopped: StopRequested#2"},
		{"a failure under a stop is final", once, "start 0, stop 0, fail 0", spent},
		{"a long run resets the counter", reset, "fail 0, wait 10, start 0, wait 60, fail 0", "Waiting: RestartBackoff#3"},
		{"a short one does not", reset, "fail 0, wait 10, start 0, wait 59, fail 0", spent + "#2"},
		{"nor do two hours on hold", reset, "fail 0, suspend 0, wait 7200, resume 0, fail 0", spent + "#2"},
		{"a FailJob rule is final", "jobScheduleDescriptions: [{restartPolicy: {when: Always}, " +
			"failurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [3]}}]}}]", "fail 0", spent},
	})
}

func TestBackoffDoublesUpToItsCeiling(t *testing.T) {
	for first, want := range map[int]string{100: "[1m40s 3m20s 6m40s 10m0s 10m0s]", 3600: "[1h0m0s 1h0m0s 1h0m0s 1h0m0s 1h0m0s]"} {
		s := beginStory(t, withRestartPolicy(fmt.Sprint("when: Always, backoffSeconds: ", first)))
		var waits []time.Duration
		for range 5 {
			wait := s.play("fail 0").b.JobStatus(s.jobs[0], nil).NextAttempt.Sub(s.now)
			s.pass(wait - time.Second)
			if s.mayStart(0) {
				t.Errorf("the job may start a second before %s have passed", wait)
			}
			s.pass(time.Second)
			waits = append(waits, wait)
		}
		if fmt.Sprint(waits) != want {
			t.Errorf("got %v, want %s", waits, want)
		}
	}
}

func TestMemoryGrowsOnlyAfterOOMAndOnlyToTheCap(t *testing.T) {
	s := beginStory(t, "jobScheduleDescriptions: [{resources: {limits: {memory: 100Mi}}, "+
		"restartPolicy: {when: Always, backoffSeconds: 0, memoryFactor: 2}}]")
	var limits []string
	for _, reason := range []string{ReasonExitCode, ReasonOOMKilled, ReasonOOMKilled, ReasonOOMKilled, ""} {
		s.start(0)
		limits = append(limits, s.jobs[0].Current.Policy.Resources.Limits["memory"])
		s.end(0, reason)
	}
	if fmt.Sprint(limits) != "[100Mi 100Mi 200Mi 300Mi 300Mi]" || s.jobs[0].Phase != api.PhaseWaiting {
		t.Errorf("got %v, %s", limits, s)
	}
}
