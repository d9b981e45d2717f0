package batch

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
)

func TestJudge(t *testing.T) {
	complete := &ClusterJob{Verdict: api.PhaseSucceeded, Ended: second(51)}
	failed := &ClusterJob{Verdict: api.PhaseFailed, Ended: second(51), Cause: Cause{"BackoffLimitExceeded", "spent"}}
	killed := &ClusterJob{Verdict: api.PhaseFailed, Ended: second(51), DeletionBegan: second(40)}
	oom := exitedPod(137, 50)
	oom.Cause.Reason = ReasonOOMKilled
	asIs := func(*Job) {}
	retriesSpent := func(j *Job) {
		j.Stop = StopRequested()
		j.Current.Failed = 1
	}
	timedOut := func(j *Job) { j.Current.GaveUp.Reason = ReasonStartTimeout }

	for _, c := range []struct {
		name  string
		given func(*Job)
		job   *ClusterJob
		pod   Pod
		want  string
	}{
		{"exit 0", asIs, complete, exitedPod(0, 50), "Succeeded"},
		{"exit 1", asIs, failed, exitedPod(1, 50), "Failed NonZeroExitCode"},
		{"out of memory, and then the pod is deleted", asIs, failed, gonePod(deletedAt(60, oom)), "Failed OOMKilled"},
		{"Complete, with the pod's end unseen", asIs, complete, gonePod(runningPod()), "Succeeded"},
		{"Failed, with the pod's end unseen", asIs, failed, gonePod(runningPod()), "Failed BackoffLimitExceeded"},

		{"a stop after exit 0", stopAsked, nil, deletedAt(51, exitedPod(0, 50)), "Succeeded"},
		{"a stop after the last failure", retriesSpent, nil, deletedAt(51, exitedPod(1, 50)), "Failed NonZeroExitCode"},
		{"a stop between two pods", stopAsked, nil, exitedPod(1, 50), "Stopped StopRequested"},
		{"a stop in the same second as exit 0", stopAsked, nil, deletedAt(50, exitedPod(0, 50)), "Stopped StopRequested"},
		{"exit 0 on our SIGTERM", stopAsked, complete, deletedAt(40, exitedPod(0, 50)), "Stopped StopRequested"},
		{"exit 143 on our SIGTERM", stopAsked, killed, deletedAt(40, exitedPod(143, 50)), "Stopped StopRequested"},
		{"a restart", func(j *Job) { j.Restart = true }, nil, gonePod(runningPod()), "Stopped Restarted"},
		{"a delete", func(j *Job) { j.Removed = true }, nil, gonePod(runningPod()), "Stopped Removing"},

		{"exit 0 on a drain's SIGTERM", asIs, complete, deletedAt(40, exitedPod(0, 50)), "Failed Evicted"},
		{"exit 143 on a drain's SIGTERM", asIs, failed, deletedAt(40, exitedPod(143, 50)), "Failed Evicted"},
		{"a Job deleted by hand", asIs, killed, deletedAt(40, exitedPod(143, 50)), "Failed Orphaned"},
		{"a Job that vanished", asIs, nil, gonePod(runningPod()), "Failed Orphaned"},
		{"a Job that vanished after exit 0", asIs, nil, gonePod(exitedPod(0, 50)), "Succeeded"},

		{"we gave up", timedOut, killed, gonePod(pendingPod("")), "Failed StartTimeout"},
		{"we gave up, but it had succeeded", timedOut, nil, exitedPod(0, 50), "Succeeded"},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := judge(&Batch{}, claimedJob(AttemptPolicy{}, knownPods(c.pod), c.given), c.job)
			if got := phaseAndReason(v.phase, v.cause); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestASuccessFailsIfALaterPodHasDroppedItsOutputs(t *testing.T) {
	keepsOutputs := AttemptPolicy{Outputs: true}
	cutShort := deletedAt(70, exitedPod(143, 71))
	cutShort.Outputs.Stored = true // all of what little it wrote

	for _, c := range []struct {
		name   string
		policy AttemptPolicy
		later  Pod
		want   string
	}{
		{"the later pod is cut short", keepsOutputs, cutShort, "Failed OutputsNotStored"},
		{"it fails", keepsOutputs, exitedPod(1, 70), "Failed OutputsNotStored"},
		{"it succeeds too", keepsOutputs, exitedPod(0, 70), "Succeeded"},
		{"it never starts", keepsOutputs, gonePod(pendingPod("")), "Succeeded"},
		{"the job has no outputs", AttemptPolicy{}, cutShort, "Succeeded"},
	} {
		t.Run(c.name, func(t *testing.T) {
			j := claimedJob(c.policy, knownPods(exitedPod(0, 50), c.later))
			v := judge(&Batch{}, j, nil)
			j.Current.end(v, second(80))
			if got := phaseAndReason(v.phase, v.cause); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if text := j.Current.outputError(); (text == "") != (c.want == "Succeeded") {
				t.Errorf("the outputError is %q", text)
			}
		})
	}
}

func TestMergePodUnlearnsNothingInEitherOrder(t *testing.T) {
	lostByKubelet := Pod{Name: "pod", Node: "node", State: api.PodStateFailed, Done: true}
	sidecarsStopping := exitedPod(137, 50)
	sidecarsStopping.Done = false
	deletedAfterItsEnd := exitedPod(0, 50)
	deletedAfterItsEnd.DeleteBy = second(80)

	for name, c := range map[string]struct{ first, next, want Pod }{
		"a start": {pendingPod(""), runningPod(), runningPod()},
		"an end":  {runningPod(), exitedPod(1, 50), exitedPod(1, 50)},
		"the start of a deletion": {
			deletedAt(40, runningPod()),
			deletedAt(51, exitedPod(0, 50)),
			deletedAt(40, exitedPod(0, 50)),
		},
		"an end seen before a tying deletion": {exitedPod(0, 50), deletedAt(50, exitedPod(0, 50)), deletedAfterItsEnd},
		"that it is gone":                     {runningPod(), gonePod(runningPod()), gonePod(runningPod())},
	} {
		for _, got := range []Pod{MergePod(c.first, c.next), MergePod(c.next, c.first), MergePod(c.want, c.first)} {
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	}
	if diff := cmp.Diff(exitedPod(137, 50), MergePod(sidecarsStopping, lostByKubelet)); diff != "" {
		t.Errorf("an exit code that the kubelet later forgets (-want +got):\n%s", diff)
	}
}
