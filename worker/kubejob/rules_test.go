package kubejob

import (
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/store"
)

func TestTheBackoffDoublesUpToACeilingThatGrowsWithTheFailingAttempts(t *testing.T) {
	for _, c := range []struct {
		earlierFailures, othersFailing int
		want                           time.Duration
	}{
		{0, 0, 250 * time.Millisecond},
		{2, 0, time.Second},
		{1000, 0, 2 * time.Second},
		{0, 50, 250 * time.Millisecond},
		{1000, 50, 10 * time.Second},
		{1000, 100_000, 30 * time.Second},
	} {
		if got := createBackoff(c.earlierFailures, c.othersFailing); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestTheNotebookCountsFailingAttemptsAndKeepsNoEmptyNotes(t *testing.T) {
	notes := newNotebook()
	for _, attempt := range []string{"a", "a", "b"} {
		notes.update(attempt, func(n *attemptNotes) { n.createFailures++ })
	}
	notes.update("c", func(n *attemptNotes) { n.deleteError = "" })
	if notes.othersFailing("a") != 1 || notes.othersFailing("c") != 2 || len(notes.attempts()) != 2 {
		t.Errorf("%d are failing, of %v", notes.failing, notes.attempts())
	}
	notes.forget("a")
	notes.forget("b")
	if notes.failing != 0 || len(notes.attempts()) != 0 {
		t.Errorf("%d are failing, of %v", notes.failing, notes.attempts())
	}
}

func TestALeftoverIsAnObjectThatNoAttemptAccountsFor(t *testing.T) {
	attempts := attemptsByName{
		"created":       store.UnreleasedAttempt{UID: "recorded"},
		"uncreated":     store.UnreleasedAttempt{},
		"stopped early": store.UnreleasedAttempt{Ended: true},
	}
	for name, c := range map[string]struct {
		object kube.ObjectState
		want   bool
	}{
		"the recorded Job":               {kube.ObjectState{Attempt: "created", JobUID: "recorded"}, false},
		"a second Job under its name":    {kube.ObjectState{Attempt: "created", JobUID: "other"}, true},
		"a Job that will be adopted":     {kube.ObjectState{Attempt: "uncreated", JobUID: "other"}, false},
		"a create that landed too late":  {kube.ObjectState{Attempt: "stopped early", JobUID: "other"}, true},
		"a placeholder that is in use":   {kube.ObjectState{Attempt: "stopped early", JobUID: "other", Placeholder: true}, false},
		"a released attempt's Job":       {kube.ObjectState{Attempt: "released", JobUID: "other"}, true},
		"a released attempt's occupancy": {kube.ObjectState{Attempt: "released", Placeholder: true}, true},
	} {
		if got := isLeftover(c.object, attempts); got != c.want {
			t.Errorf("%s: leftover is %v", name, got)
		}
	}
}

func TestAPodIsDeletedAgainOnlyIfThatWouldChangeSomething(t *testing.T) {
	deleted := time.Now()
	for name, c := range map[string]struct {
		pod  batch.Pod
		want bool
	}{
		"not deleted yet":     {batch.Pod{}, true},
		"shutting down":       {batch.Pod{DeleteBy: deleted}, false},
		"ended and not gone":  {batch.Pod{DeleteBy: deleted, Done: true}, true},
		"held by a finalizer": {batch.Pod{DeleteBy: deleted, Done: true, Finalizers: []string{"example.com/audit"}}, false},
	} {
		if got := needsDelete(&c.pod); got != c.want {
			t.Errorf("%s: needs a delete is %v", name, got)
		}
	}
}
