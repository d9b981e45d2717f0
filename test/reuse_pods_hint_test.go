package test

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/shortjobs"
	"github.com/batchyard/batchyard/test/harness"
)

func TestReusePodsIsSuggestedOnlyWhereItIsAccepted(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]bool{
		"ports: [{name: http, port: 8000}]": false,
		"forbidOverrides: [reusePods]":      false,
		"forbidOverrides: [command]":        true,
	} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			e := harness.New(t, harness.Config("    "+setting))
			// Only a sample's worth of the jobs run, which keeps the test short.
			jobs := make([]api.JobScheduleDescription, 50)
			for i := shortjobs.SampleSize; i < len(jobs); i++ {
				jobs[i].Suspend = true
			}
			name := e.SubmitBatch(harness.Jobs(jobs...)).Name

			waited := script(t, e.Client, "", "wait", name, "--min-succeeded", "20").want(0)
			wantSame(t, "the command suggests it", strings.Contains(waited.stderr, "--reuse-pods"), want)

			page := newConsoleUser(t, e).open("/console/compute/batches/" + name)
			if want {
				page.shows(shortjobs.Finding)
			} else {
				page.hides(shortjobs.Finding)
			}
		})
	}
}
