package cli_test

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/history"
)

func TestGetShowsTheEndOfALongHistory(t *testing.T) {
	c := user(t, "run")
	name := c.submit(`{"suspend": true}`)
	err := history.Advance(t.Context(), dev.env["DATABASE_URL"], name, 50000, history.Range{First: 49001, Last: 49999})
	if err != nil {
		t.Fatal(err)
	}
	got := c.ok("get", name)
	if rows := strings.Count(got.stdout, "NonZeroExitCode"); rows != 19 {
		t.Fatalf("got %d earlier attempts, want 19", rows)
	}
	got.prints("49981 Failed", "50000 Waiting", "Attempts 1 to 49000 are no longer kept", "The oldest that is kept is attempt 49001")
}

func TestRunWarnsOfAnAttemptThatIsNoLongerKept(t *testing.T) {
	c := user(t, "run")
	// The job runs once, and then waits in its backoff as attempt 2.
	policy := c.file("settings.yaml", "restartPolicy: {when: Always, backoffSeconds: 600}")
	run := c.start("run", "--id", "forgetful", "--settings", policy, "--", "echo", "first output")
	run.await(1, "first output")
	var job api.JobStatus
	poll(func() bool {
		job = decoded[api.JobStatus](c.ok("get", "forgetful", "-o", "json"))
		return job.Attempt == 2
	})
	if err := history.Advance(t.Context(), dev.env["DATABASE_URL"], job.Name, 3); err != nil {
		t.Fatal(err)
	}
	c.ok("stop", job.Name)
	run.wait().says("warning: the output is incomplete", "attempt 2", "retention.attempts")
}
