package batch

import (
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
)

func openBatch(tolerance string, succeeded, failed int) *Batch {
	total := succeeded + failed
	return &Batch{
		Type:       api.BatchTypeBatch,
		Open:       true,
		Tolerance:  tolerance,
		Count:      int32(total),
		Counts:     api.Counts{Total: total, Succeeded: succeeded, Failed: failed},
		NewFailure: failed > 0 && tolerance != "",
	}
}

func TestAnOpenBatchIsJudgedOnlyOnWhatIsCertain(t *testing.T) {
	for name, test := range map[string]struct {
		batch          *Batch
		open, afterEnd string // its reason while open, and its outcome and reason after a close
	}{
		"all succeeded":        {openBatch("", 2, 0), "Open", "Succeeded "},
		"no tolerance":         {openBatch("", 2, 1), "Open", "Failed JobsFailed"},
		"within a count":       {openBatch("1", 2, 1), "Open", "Succeeded FailuresTolerated"},
		"over a count":         {openBatch("1", 2, 2), "FailureToleranceExceeded", "Failed FailureToleranceExceeded"},
		"over a share, so far": {openBatch("10%", 2, 1), "Open", "Failed FailureToleranceExceeded"},
	} {
		b := test.batch
		b.Settle(nil, time.Now())
		if b.Reason() != test.open || b.Open != (test.open == ReasonOpen) {
			t.Errorf("%s: its reason is %q, and open is %t", name, b.Reason(), b.Open)
		}
		b.Close()
		b.Settle(nil, time.Now())
		if got := string(b.Outcome) + " " + b.Reason(); got != test.afterEnd {
			t.Errorf("%s: after a close it is %q, want %q", name, got, test.afterEnd)
		}
	}
}

func TestAWaitOnAnOpenBatchAnswersOnlyWhatMoreJobsCannotChange(t *testing.T) {
	for _, test := range []struct {
		minSucceeded      string
		succeeded, failed int
		want              api.WaitVerdict
	}{
		{"", 0, 0, WaitUndecided},
		{"", 3, 0, WaitUndecided},
		{"", 3, 1, api.WaitVerdictFailed},
		{"3", 3, 1, api.WaitVerdictSatisfied},
		{"9", 3, 1, WaitUndecided},
		{"50%", 3, 0, WaitUndecided},
		{"50%", 0, 3, WaitUndecided},
	} {
		goal, err := ParseWaitGoal(test.minSucceeded, true)
		if err != nil {
			t.Fatal(err)
		}
		if got, message := goal.Verdict(WaitStateOfBatch(openBatch("", test.succeeded, test.failed))); got != test.want {
			t.Errorf("%+v: got %s: %s", test, got, message)
		}
	}
}

func TestNoStatusRuleSaysThatAllJobsOfAnOpenBatchHaveSucceeded(t *testing.T) {
	rules := []StatusRule{
		{Condition: "Any", Operator: api.OperatorIn, JobStatuses: []api.State{api.StateFailed}, BatchStatus: api.StateFailed},
		{Condition: "All", Operator: api.OperatorIn, JobStatuses: []api.State{api.StateSucceeded}, BatchStatus: api.StateSucceeded},
	}
	for failed, want := range []api.State{api.StateActive, api.StateFailed} {
		b := openBatch("", 2, failed)
		b.Settle(nil, time.Now())
		if got := b.Status(rules).Status; got != want {
			t.Errorf("with %d failed: got %s, want %s", failed, got, want)
		}
	}
}

func TestARunnerOfAnOpenBatchWaitsLongerButRetiresBeforeItIsTakenForSilent(t *testing.T) {
	began := time.Now()
	for _, test := range []struct {
		open    bool
		idle    time.Duration
		retires bool
	}{
		{false, time.Millisecond, true},
		{true, 2 * longestIdle, false},
		{true, silencePatience - 5*time.Second, true},
	} {
		b := &Batch{Open: test.open, ReusePods: true}
		r := &Runner{Process: "p", IdleSince: began}
		b.LeaveIdle(r, true, began.Add(test.idle))
		if retired := !r.Retired.IsZero(); retired != test.retires {
			t.Errorf("%+v: retired is %t", test, retired)
		}
	}
}

func TestABatchThatWasStoppedWhileOpenSatisfiesOnlyAWaitForACount(t *testing.T) {
	b := openBatch("", 3, 0)
	b.RequestStop(StopRequested(), time.Now())
	b.Settle(nil, time.Now())
	for minSucceeded, want := range map[string]api.WaitVerdict{
		"": api.WaitVerdictFailed, "100%": api.WaitVerdictFailed, "4": api.WaitVerdictFailed, "3": api.WaitVerdictSatisfied,
	} {
		goal, err := ParseWaitGoal(minSucceeded, true)
		if err != nil {
			t.Fatal(err)
		}
		if got, message := goal.Verdict(WaitStateOfBatch(b)); got != want {
			t.Errorf("minSucceeded=%s: got %s: %s", minSucceeded, got, message)
		}
	}
}

func TestAnEmptyBatchNeitherCompletesEarlyNorSucceedsByARestart(t *testing.T) {
	now := time.Now()
	early := openBatch("", 0, 0)
	early.setStartTime(now.Add(time.Hour), now)
	early.Close()
	early.Settle(nil, now)

	stopped := openBatch("", 0, 0)
	stopped.RequestStop(StopRequested(), now)
	stopped.Settle(nil, now)
	stopped.RequestRestart(nil, nil, now)
	stopped.Settle(nil, now)

	if early.Reason() != ReasonScheduled || stopped.Outcome != api.OutcomeStopped {
		t.Errorf("the early one is %q, and the stopped one %q", early.Reason(), stopped.Outcome)
	}
}

func TestAnIdleRunnerDoesNotKeepTheLastSlotFromItsOwnBatch(t *testing.T) {
	began := time.Now()
	b := &Batch{Open: true, ReusePods: true, MaxParallel: 1, Live: 1, Counts: api.Counts{Total: 1, Waiting: 1}}
	r := &Runner{Process: "p", IdleSince: began}
	b.LeaveIdle(r, true, began.Add(longestIdle))
	if r.Retired.IsZero() {
		t.Error("a job that needs another kind of pod waits, and the runner stays")
	}
}
