package chaos

import (
	"slices"
	"testing"

	"github.com/batchyard/batchyard/api"
)

// A run with no violation proves nothing about a fault that missed. These checks show that each struck.

func checkFailoversHappened(t *testing.T, pair *pair, faults []fault) {
	var planned int
	for _, f := range faults {
		if f.name == failover {
			planned++
		}
	}
	// Postgres begins on timeline 1, and each promotion starts the next.
	var promotions int
	pair.must(pair.database.QueryRow(t.Context(), `SELECT timeline_id - 1 FROM pg_control_checkpoint()`).Scan(&promotions))
	t.Log("standbys promoted:", promotions)
	if promotions == 0 || promotions != planned {
		t.Errorf("%d failovers promoted %d standbys", planned, promotions)
	}
}

func checkEvictionsHappened(t *testing.T, evidence Evidence) {
	var exitedZero []Attempt
	for _, record := range evidence.Records {
		if record.What == Terminated && record.ExitCode == 0 && resultOf(evidence, record.Attempt).Reason == "Evicted" {
			exitedZero = append(exitedZero, record.Attempt)
		}
	}
	t.Log("evicted programs that exited 0:", len(exitedZero))
	if len(exitedZero) == 0 {
		t.Error("no attempt was Evicted after its program exited 0 on SIGTERM")
		return
	}
	checkFalseSuccessWouldBeFound(t, evidence, exitedZero[0])
}

// checkFalseSuccessWouldBeFound tries the checker on this run's own evidence, with one evicted attempt changed to Succeeded.
func checkFalseSuccessWouldBeFound(t *testing.T, evidence Evidence, evicted Attempt) {
	evidence.Attempts = map[string][]api.Attempt{
		evicted.Job: {{Attempt: evicted.Number, Phase: api.PhaseSucceeded, ExitCode: new(int32(0))}},
	}
	evidence.Events = nil // so that no other result is judged
	if !slices.ContainsFunc(Check(evidence), func(f Finding) bool { return f.Kind == WrongResult }) {
		t.Errorf("the checker would let the evicted %s pass as Succeeded", evicted)
	}
}

func checkInjectionsHappened(t *testing.T, evidence Evidence) {
	heldOpen := map[Attempt]int{}
	for _, pod := range evidence.Pods {
		if pod.HeldOpen {
			heldOpen[pod.Attempt]++
		}
	}
	var succeeded, retried int
	for attempt, pods := range heldOpen {
		if resultOf(evidence, attempt).Phase == api.PhaseSucceeded {
			succeeded++
		}
		if pods > 1 {
			retried++
		}
	}
	t.Logf("attempts whose pod an injected container kept running: %d, of which %d succeeded and %d had a pod replaced",
		len(heldOpen), succeeded, retried)
	if succeeded == 0 || retried == 0 {
		t.Error("beside an injected container, no attempt succeeded or none had its failed pod replaced")
	}
}

// resultOf is zero for an attempt of a deleted job.
func resultOf(evidence Evidence, attempt Attempt) api.Attempt {
	history := evidence.Attempts[attempt.Job]
	i := slices.IndexFunc(history, func(a api.Attempt) bool { return a.Attempt == attempt.Number })
	if i < 0 {
		return api.Attempt{}
	}
	return history[i]
}
