package batch

import (
	"slices"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestCauseAndStageFollowWhatIsSeen(t *testing.T) {
	type seen = []Observation
	pod := func(p Pod) Observation { return seeing(ClusterJob{}, p) }
	unready := runningPod()
	unready.Unready = "The probe fails."
	cutShort := deletedAt(50, exitedPod(0, 51))
	refused := pod(gonePod(cutShort))
	refused.Warning = Cause{"FailedCreate", "no"}
	neverStarted := func(reason string) Pod {
		failed := pendingPod(reason)
		failed.State = api.PodStateFailed
		failed.Done = true
		failed.CountedFailed = true
		return failed
	}
	failedByItself := exitedPod(1, 50)
	failedByItself.CountedFailed = true

	for _, c := range []struct {
		name   string
		seen   seen
		reason string
		stage  Stage
	}{
		{"a pod that is not ready", seen{pod(unready)}, ReasonNotReady, StageStarted},
		{"a pod that becomes ready", seen{pod(unready), pod(runningPod())}, "", StageStarted},
		{"a pod that stops being ready", seen{pod(runningPod()), pod(unready)}, ReasonNotReady, StageStarted},
		{"a ready pod that terminates", seen{pod(runningPod()), pod(deletedAt(99, unready))}, "", StageStarted},
		{"a lost node's pod that is evicted", seen{pod(unready), pod(deletedAt(99, unready))}, ReasonNotReady, StageStarted},
		{"a pod that ends without having been ready", seen{pod(unready), pod(exitedPod(0, 50))}, ReasonNotReady, StageStarted},

		{"a program that fails", seen{pod(runningPod()), pod(failedByItself)}, "", StageStarted},
		{"a pod that its node refuses", seen{pod(neverStarted(ReasonEvicted))}, ReasonStarting, StageStarted},
		{"an init container that fails", seen{pod(neverStarted(ReasonInitFailed))}, ReasonStarting, StageStarted},
		{"a command that cannot be run", seen{pod(neverStarted(ReasonStartError))}, ReasonStarting, StageStarted},

		{"an exit 0 on eviction", seen{pod(runningPod()), pod(cutShort)}, "", StageStarted},
		{
			"an exit 0 on a suspension that is over",
			seen{seeing(ClusterJob{Suspended: true}, cutShort), pod(cutShort), pod(cutShort)},
			ReasonStarting,
			StageUnplaced,
		},
		{"an exit 0 whose replacement is refused", seen{pod(runningPod()), refused}, "FailedCreate", StageUnplaced},

		{
			"a missing payload Secret",
			seen{{CreateFailure: CreateFailure{Cause: Cause{ReasonMissingSecret, "no"}}}},
			ReasonMissingSecret,
			StageBlocked,
		},
	} {
		j := claimedJob(AttemptPolicy{})
		for _, o := range c.seen {
			Decide(&Batch{}, j, o, momentAt(100))
		}
		a := j.Current
		if j.Cause.Reason != c.reason ||
			j.Running != (c.reason == "") ||
			a.Stage != c.stage ||
			a.StartClock.IsZero() != (c.stage == StageStarted) {
			t.Errorf("%s: got %+v, stage %s, start clock %s", c.name, j.Cause, a.Stage, a.StartClock)
		}
	}
}

func TestAHeldAttemptWhoseCreateMayLandIsNotUnplaced(t *testing.T) {
	j := claimedJob(AttemptPolicy{}, holdAsked, earlierEpoch)
	Decide(&Batch{}, j, readLive(Observation{}), momentAt(100))
	if j.Current.Stage != StageBlocked {
		t.Errorf("got %s", j.Current.Stage)
	}
}

func TestADeniedJobIsRejectedOnlyIfTheDenialLasts(t *testing.T) {
	denied := Observation{CreateFailure: CreateFailure{Cause: Cause{ReasonAdmissionDenied, "change freeze"}}}
	noSecret := Observation{CreateFailure: CreateFailure{Cause: Cause{ReasonMissingSecret, "no"}}}
	for _, c := range []struct {
		name     string
		timeout  *int64
		patience int
	}{
		{"by default", nil, 300},
		{"with a shorter start time-out", new(int64(20)), 20},
		{"with a longer one", new(int64(900)), 300},
		{"with none", new(int64(0)), 300},
	} {
		j := claimedJob(AttemptPolicy{StartTimeout: c.timeout})
		stateAt := func(at int, o Observation) string {
			Decide(&Batch{}, j, o, momentAt(at))
			return phaseAndReason(j.Phase, j.Cause)
		}
		stateAt(0, noSecret) // an earlier wait for something else does not count
		got := []string{stateAt(10, denied), stateAt(10+c.patience-1, denied), stateAt(10+c.patience, denied)}
		if !slices.Equal(got, []string{"Waiting AdmissionDenied", "Waiting AdmissionDenied", "Failed Rejected"}) {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}
