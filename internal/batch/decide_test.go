package batch

import (
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
)

// second is a moment of the tests' story. Decisions are taken at second 100.
func second(n int) time.Time { return time.Date(2030, 1, 1, 0, 0, n, 0, time.UTC) }

func momentAt(n int) Moment {
	return Moment{Now: second(n), Epoch: 1, LostNodeAfter: time.Minute, HoldNameFor: time.Minute}
}

func claimedJob(policy AttemptPolicy, changes ...func(*Job)) *Job {
	j := &Job{Attempt: 1, Phase: api.PhaseWaiting}
	j.Claim(policy, "secret", 1)
	for _, change := range changes {
		change(j)
	}
	return j
}

func wasCreated(j *Job)   { j.Current.UID = "uid" }
func stopAsked(j *Job)    { j.Stop = StopRequested() }
func holdAsked(j *Job)    { j.Held = true }
func earlierEpoch(j *Job) { j.Current.Epoch = 0 }

func knownPods(pods ...Pod) func(*Job) {
	return func(j *Job) {
		j.Current.UID = "uid"
		j.Current.Pods = pods
	}
}

func pendingPod(reason string) Pod {
	return Pod{Name: "pod", State: api.PodStatePending, Cause: Cause{reason, "the cluster's words"}}
}

func runningPod() Pod {
	return Pod{Name: "pod", Node: "node", State: api.PodStateRunning, Started: second(1)}
}

func exitedPod(code int32, at int) Pod {
	pod := runningPod()
	pod.State = api.PodStateSucceeded
	pod.ExitCode = &code
	pod.Ended = second(at)
	pod.Done = true
	if code != 0 {
		pod.State = api.PodStateFailed
		pod.Cause = Cause{ReasonExitCode, "The program exited."}
	}
	return pod
}

func deletedAt(at int, pod Pod) Pod {
	pod.DeletionBegan = second(at)
	pod.DeleteBy = second(at + 30)
	return pod
}

func gonePod(pod Pod) Pod {
	pod.Gone = true
	return pod
}

func seeing(job ClusterJob, pods ...Pod) Observation {
	job.UID = "uid"
	return Observation{Job: &job, Pods: pods}
}

func readLive(o Observation) Observation {
	o.Confirmed = true
	return o
}

// phaseAndReason shows a job as "phase" or "phase reason".
func phaseAndReason(phase api.Phase, cause Cause) string {
	return strings.TrimSpace(string(phase) + " " + cause.Reason)
}

func TestDecide(t *testing.T) {
	type given = []func(*Job)
	live := ClusterJob{}
	deleted := ClusterJob{Gone: true}
	complete := ClusterJob{Verdict: api.PhaseSucceeded, Ended: second(51)}
	refused := func(reason string, final bool) Observation {
		return Observation{CreateFailure: CreateFailure{Cause{reason, "no"}, final}}
	}
	forced := deletedAt(5, runningPod())
	forced.Forced = true

	for _, c := range []struct {
		name   string
		given  given
		seen   Observation
		action Action
		want   string
	}{
		{"a claimed attempt is created", nil, Observation{}, ActionCreate, "Waiting Starting"},
		{
			"a passing create failure is shown and tried again",
			nil,
			refused(ReasonQuotaExceeded, false),
			ActionCreate,
			"Waiting QuotaExceeded",
		},
		{"an outage is not stored", nil, refused(ReasonClusterUnavailable, false), ActionCreate, "Waiting Starting"},
		{"a final create failure rejects", nil, refused(ReasonCreateFailed, true), ActionNone, "Failed Rejected"},
		{"an earlier leader's Job is adopted", given{earlierEpoch}, seeing(live, runningPod()), ActionNone, "Active"},

		{"a stop before any create ends at once", given{stopAsked}, Observation{}, ActionNone, "Stopped StopRequested"},
		{"a stop occupies a name whose create went unanswered",
			given{stopAsked}, Observation{UnansweredAt: second(99)}, ActionOccupy, "Waiting Starting"},
		{
			"a stop occupies a name that an earlier leader may use",
			given{stopAsked, earlierEpoch},
			Observation{},
			ActionOccupy,
			"Waiting Starting",
		},
		{
			"a stop ends once the name is occupied",
			given{stopAsked, earlierEpoch},
			Observation{Occupied: true},
			ActionNone,
			"Stopped StopRequested",
		},
		{"a stop looks for a create that has had its time",
			given{stopAsked}, Observation{UnansweredAt: second(1)}, ActionConfirm, "Waiting Starting"},
		{"a hold hands the job back", given{holdAsked}, Observation{}, ActionNone, "Waiting"},
		{
			"a hold keeps an attempt whose create may land",
			given{holdAsked, earlierEpoch},
			readLive(Observation{}),
			ActionNone,
			"Waiting Suspended",
		},
		{"a hold does nothing to a created attempt", given{holdAsked}, seeing(live, runningPod()), ActionNone, "Active"},

		{"a Job with no pod waits", nil, seeing(live), ActionNone, "Waiting Starting"},
		{"an event says why there is no pod",
			nil, Observation{Job: &ClusterJob{UID: "uid"}, Warning: Cause{ReasonQuotaExceeded, "full"}}, ActionNone, "Waiting QuotaExceeded"},
		{"a pod says why it waits", nil, seeing(live, pendingPod(ReasonImagePull)), ActionNone, "Active ImagePullBackOff"},
		{"someone else's suspension is theirs", nil, seeing(ClusterJob{Suspended: true}), ActionNone, "Waiting HeldByController"},
		{"an invalid image is given up at once", nil, seeing(live, pendingPod(ReasonInvalidImage)), ActionDeleteJob, "Active Rejected"},
		{"a stale observation does not step back", given{knownPods(runningPod())}, seeing(live, pendingPod("")), ActionNone, "Active"},
		{"a failed pod is no verdict", nil, seeing(live, exitedPod(1, 50)), ActionNone, "Active"},
		{"a failed pod with retries left is replaced",
			given{func(j *Job) { j.Current.Policy.BackoffLimit = 1 }}, seeing(live, exitedPod(1, 50)), ActionNone, "Active Retrying"},

		{"a verdict that the pods explain ends the attempt", nil, seeing(complete, exitedPod(0, 50)), ActionNone, "Succeeded"},
		{"a verdict ahead of the pods is checked", nil, seeing(complete, runningPod()), ActionConfirm, "Active Starting"},
		{"a verdict in a delete event counts",
			nil, seeing(ClusterJob{Verdict: api.PhaseSucceeded, Gone: true}, gonePod(exitedPod(0, 50))), ActionNone, "Succeeded"},

		{"absence from the cache proves nothing", given{wasCreated}, Observation{}, ActionConfirm, "Waiting Starting"},
		{"a vanished Job is never created again", given{knownPods(runningPod())}, readLive(Observation{}), ActionNone, "Failed Orphaned"},
		{"a vanished Job's pods are touched only after a live read", nil, seeing(deleted, runningPod()), ActionConfirm, "Active Starting"},
		{"a vanished Job's pods are deleted", nil, readLive(seeing(deleted, runningPod())), ActionDeletePods, "Active Starting"},
		{"a Job that was taken over is let go",
			given{knownPods(runningPod())}, Observation{TakenOver: true, Pods: []Pod{runningPod()}}, ActionNone, "Failed Orphaned"},

		{"a stop deletes the Job", given{stopAsked}, seeing(live, runningPod()), ActionDeleteJob, "Active Starting"},
		{
			"a stop waits for the pod",
			given{stopAsked},
			readLive(seeing(deleted, deletedAt(99, runningPod()))),
			ActionNone,
			"Active Starting",
		},
		{"a stop ends only on a live read",
			given{stopAsked}, seeing(deleted, gonePod(deletedAt(98, exitedPod(143, 99)))), ActionConfirm, "Active Starting"},
		{"a stop ends when the pod is gone",
			given{stopAsked}, readLive(seeing(deleted, gonePod(deletedAt(98, exitedPod(143, 99))))), ActionNone, "Stopped StopRequested"},
		{"a finalizer on the Job does not hold a stop for good",
			given{stopAsked}, readLive(seeing(ClusterJob{DeletionBegan: second(1)})), ActionNone, "Stopped StopRequested"},

		{"an overdue pod is checked", given{stopAsked}, seeing(deleted, deletedAt(5, runningPod())), ActionConfirm, "Active Starting"},
		{
			"an overdue pod is forced",
			given{stopAsked},
			readLive(seeing(deleted, deletedAt(5, runningPod()))),
			ActionForcePods,
			"Active Orphaned",
		},
		{"a forced pod counts as gone", given{stopAsked}, readLive(seeing(deleted, forced)), ActionNone, "Failed Orphaned"},
	} {
		t.Run(c.name, func(t *testing.T) {
			j := claimedJob(AttemptPolicy{}, c.given...)
			for _, round := range []string{"first", "repeated"} {
				step := Decide(&Batch{}, j, c.seen, momentAt(100))
				if got := phaseAndReason(j.Phase, j.Cause); step.Action != c.action || got != c.want {
					t.Errorf("%s observation: got action %d and %q, want %d and %q", round, step.Action, got, c.action, c.want)
				}
			}
		})
	}
}

func TestARestartFollowsOnlyOnceThePodIsGone(t *testing.T) {
	j := claimedJob(AttemptPolicy{}, wasCreated)
	j.RequestRestart(&Batch{}, nil, second(90))

	Decide(&Batch{}, j, readLive(seeing(ClusterJob{Gone: true}, deletedAt(90, runningPod()))), momentAt(100))
	if j.Attempt != 1 {
		t.Fatal("the next attempt began while the pod ran")
	}
	Decide(&Batch{}, j, readLive(Observation{}), momentAt(101))
	if j.Attempt != 2 || !j.Queued() || j.Restarts != 0 || j.Past[0].Cause.Reason != ReasonRestarted {
		t.Errorf("got %+v after %+v", j, j.Past[0])
	}
}

func TestStartClock(t *testing.T) {
	pending := func(reason string) Observation { return seeing(ClusterJob{}, pendingPod(reason)) }
	quota := Observation{Job: &ClusterJob{UID: "uid"}, Warning: Cause{ReasonQuotaExceeded, "the cluster's words"}}
	for _, c := range []struct {
		name     string
		timeout  *int64
		seen     Observation
		deadline int // 0 is none
	}{
		{"an hour by default", nil, pending(ReasonImagePull), 3600},
		{"by default not while the cluster is full", nil, pending(ReasonUnschedulable), 0},
		{"by default not while the quota is full", nil, quota, 0},
		{"when set, also while the cluster is full", new(int64(5)), pending(ReasonUnschedulable), 5},
		{"when set, also while the quota is full", new(int64(5)), quota, 5},
		{"never when 0", new(int64(0)), pending(ReasonImagePull), 0},
		{"never while the Job is held", new(int64(5)), seeing(ClusterJob{Suspended: true}), 0},
		{"never while the pod is gated", new(int64(5)), pending(ReasonHeldByController), 0},
		{"never once a container runs", new(int64(5)), seeing(ClusterJob{}, runningPod()), 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			j := claimedJob(AttemptPolicy{StartTimeout: c.timeout})
			decide := func(o Observation, at int) Step { return Decide(&Batch{}, j, o, momentAt(at)) }
			first := decide(c.seen, 0)
			if c.deadline == 0 {
				if step := decide(readLive(c.seen), 100_000); first != (Step{}) || step != (Step{}) {
					t.Errorf("got %+v and then %+v", first, step)
				}
				return
			}
			if !first.LookAt.Equal(second(c.deadline)) ||
				decide(c.seen, c.deadline-1) != first ||
				decide(c.seen, c.deadline).Action != ActionConfirm {
				t.Fatalf("the clock, due at %s, does not wait and then check", first.LookAt)
			}
			if step := decide(readLive(c.seen), c.deadline); step.Action != ActionDeleteJob {
				t.Fatalf("got %+v at the deadline", step)
			}
			decide(readLive(Observation{}), c.deadline+1)
			if phaseAndReason(j.Phase, j.Cause) != "Failed StartTimeout" || !strings.Contains(j.Cause.Message, "the cluster's words") {
				t.Errorf("got %s, %+v", j.Phase, j.Cause)
			}
		})
	}
}

func TestStartClockBeginsAnewAfterAHold(t *testing.T) {
	j := claimedJob(AttemptPolicy{StartTimeout: new(int64(5))})
	Decide(&Batch{}, j, seeing(ClusterJob{}), momentAt(0))
	Decide(&Batch{}, j, seeing(ClusterJob{Suspended: true}), momentAt(4))

	if step := Decide(&Batch{}, j, seeing(ClusterJob{}), momentAt(100)); step.Action != ActionNone || !step.LookAt.Equal(second(105)) {
		t.Errorf("got %+v", step)
	}
}
