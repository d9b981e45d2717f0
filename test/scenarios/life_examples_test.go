//go:build !e2e

package scenarios_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/test/harness"
)

const lifecycleExamples = "../../examples/lifecycle/"

// exampleRequests gives how each request ends, then its jobs' results.
var exampleRequests = map[string]string{
	"array.yaml":     `Succeeded: Succeeded*5 "north-0" "south-1" "north-2" "south-3" "north-4"`,
	"children.yaml":  `Succeeded: Succeeded 6`,
	"pipeline.yaml":  `Succeeded: Succeeded*5 45150`,
	"report.yaml":    `Succeeded: Succeeded {"table":"wells"}`,
	"retries.yaml":   `Failed JobsFailed: Succeeded NonZeroExitCode`,
	"tolerance.yaml": `Failed FailureToleranceExceeded: NonZeroExitCode*2 FailureToleranceExceeded`,
}

// exampleScripts gives what each script prints.
var exampleScripts = map[string]string{
	"after.sh":   "Failed\nDependencyFailed\nSatisfied\n",
	"scale.sh":   "0 of 1000 succeeded, 1000 waiting. The batch is suspended.\nSatisfied\n1 of 1 succeeded.\nSatisfied\n3 of 3 succeeded.\n",
	"suspend.sh": "0 of 2 succeeded, 2 waiting. The batch is suspended.\nSatisfied\n2 of 2 succeeded.\n",
	"wait.sh":    "Satisfied\nFailed\n2 of 3 succeeded, 1 stopped.\n",
}

func startWith(t *testing.T, settings *config.Config) *harness.Env {
	e := harness.Prepare(t, harness.Config())
	harness.ApplyMode(t, settings)
	e.Options.Config = settings
	e.Start()
	return e
}

func submitExample(e *harness.Env, file string) string {
	b := e.SubmitBatch(harness.Must(os.ReadFile(lifecycleExamples + file))(e.T))
	if b.Warnings != nil {
		e.T.Errorf("%s: %q", file, b.Warnings)
	}
	return b.Name
}

func TestExampleRequestsEndAsTheySay(t *testing.T) {
	t.Parallel()
	e := startWith(t, config.Dev())
	batches := map[string]string{}
	search := submitExample(e, "search.yaml")
	for file := range exampleRequests {
		batches[file] = submitExample(e, file)
	}
	outcome := func(name string) string {
		text := overview(e.AwaitCompleted(name))
		for _, result := range resultsOf(e.Client, name) {
			text = strings.TrimSpace(text + " " + string(result.Result))
		}
		return text
	}

	for file, want := range exampleRequests {
		if got := outcome(batches[file]); got != want {
			t.Errorf("%s: got %s, want %s", file, got, want)
		}
	}
	mustEqual(t, "the flaky job's attempt", e.Batch(batches["retries.yaml"]).JobStatuses[0].Attempt, 2)
	mustEqual(t, "the progress", *e.Batch(batches["report.yaml"]).JobStatuses[0].Report.Progress, 1)
	// How many instances start beside the winner depends on timing.
	got := outcome(search)
	if !strings.HasPrefix(got, "Succeeded UntilConditionMet:") ||
		!strings.Contains(got, `{"rate":0.3}`) ||
		e.Batch(search).Counts.Total == 50 {
		t.Errorf("search.yaml: got %s", got)
	}
}

func TestExampleScriptsPrintWhatTheySay(t *testing.T) {
	t.Parallel()
	e := startWith(t, config.Dev())
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	var running sync.WaitGroup
	for file, want := range exampleScripts {
		running.Go(func() {
			script := exec.CommandContext(ctx, lifecycleExamples+file)
			script.Env = []string{"PATH=" + os.Getenv("PATH"), "BATCHYARD_URL=" + e.URL}
			script.WaitDelay = time.Second
			if got, err := script.CombinedOutput(); err != nil || string(got) != want {
				t.Errorf("%s: %v: got\n%swant\n%s", file, err, got, want)
			}
		})
	}
	running.Wait()
}

func TestTheCronExampleRuns(t *testing.T) {
	t.Parallel()
	e := startWith(t, harness.Must(config.Load(lifecycleExamples+"cron.config.yaml"))(t))

	runs := harness.Await(t, "a run",
		func() []api.JobStatus { return cronRuns(e.Client) },
		func(runs []api.JobStatus) bool { return len(runs) > 0 },
	)

	e.AwaitStatus(runs[0].Name, api.StateSucceeded)
}

func TestEveryLifecycleExampleIsRunAndListed(t *testing.T) {
	t.Parallel()
	index := string(harness.Must(os.ReadFile(filepath.Join(lifecycleExamples, "../README.md")))(t))
	for _, entry := range harness.Must(os.ReadDir(lifecycleExamples))(t) {
		file := entry.Name()
		testedElsewhere := []string{"search.yaml", "cron.config.yaml", "api.sh"}
		if exampleRequests[file]+exampleScripts[file] == "" && !slices.Contains(testedElsewhere, file) {
			t.Errorf("no test runs %s", file)
		}
		if !strings.Contains(index, "(lifecycle/"+file+")") {
			t.Errorf("examples/README.md does not list %s", file)
		}
	}
}
