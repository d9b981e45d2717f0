//go:build web

package web_test

import (
	"fmt"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/test/harness"
)

const (
	jobsPage    = "/console/compute/jobs"
	batchesPage = "/console/compute/batches"
	submitPage  = "/console/compute/submit"
)

func submitHeldJob(e *harness.Env, id string) api.JobStatus {
	e.T.Helper()
	return e.SubmitJob(api.JobScheduleDescription{JobID: id, Suspend: true})
}

func submitHeldBatch(e *harness.Env, id string, jobs int) api.BatchStatus {
	e.T.Helper()
	return e.SubmitBatch(api.BatchScheduleDescription{
		BatchID:                 id,
		Suspend:                 true,
		JobScheduleDescriptions: make([]api.JobScheduleDescription, jobs),
	})
}

// runScript submits a job, and waits for it to have the status.
func runScript(e *harness.Env, script string, status api.State) api.JobStatus {
	e.T.Helper()
	return e.AwaitStatus(e.SubmitJob(harness.Shell(script)).Name, status)
}

func wantListed(e *harness.Env, path string, want int) {
	e.T.Helper()
	listed := harness.Decode[[]struct{ Name string }](e.T, e.Get(path))
	if len(listed) != want {
		e.T.Errorf("%s lists %v, want %d", path, listed, want)
	}
}

// revokeToken replaces the token that browsers sign in with.
func revokeToken(e *harness.Env) {
	e.T.Helper()
	e.Token = "another token"
	settings := harness.Config(fmt.Sprintf("auth: {tokens: [{name: other, sha256: %q, role: submitter}]}", auth.Digest(e.Token)))
	if err := e.App.Reload(e.T.Context(), harness.Parse(e.T, settings)); err != nil {
		e.T.Fatal(err)
	}
}
