package test

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/runner/protocol"
	"github.com/batchyard/batchyard/test/harness"
)

func TestUploadWorksOnlyForItsCallerAndComponent(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig("  - {name: second, image: localhost/other, command: [run]}")+
		"    - {name: everywhere, sha256: "+harness.Digest([]byte("everywhere"))+", role: submitter}\n")
	owner := withToken(e.Client, "everywhere")
	colleague := withToken(e.Client, "submitter")
	file := owner.Upload("sim.py", []byte("print(1)"))
	reuse := func(c harness.Client) []api.UploadedFile {
		digests := api.FileDigests{Sha256: []string{strings.ToUpper(file.ID), file.ID, harness.Digest(nil)}}
		return harness.Decode[[]api.UploadedFile](t, c.Post("/files/reuse", digests))
	}

	wantSame(t, "the owner's uploads", reuse(owner), []api.UploadedFile{{ID: file.ID, Size: 8, Sha256: file.ID}})
	for _, stranger := range []harness.Client{colleague, owner.Component("second")} {
		wantSame(t, "another's uploads", reuse(stranger), []api.UploadedFile{})
		wantRefusal(t, stranger.Do("POST", "/jobs", heldWith(file)), 422, `"sim.py" is not among your uploads`)
	}

	// Whoever may copy or restart a job may run it with its files.
	job := owner.SubmitJob(heldWith(file)).Name
	colleague.Post("/jobs/"+job+"/restart", api.RadixJobComponentConfig{Files: []api.InputFile{{Path: "again.py", ID: file.ID}}})
	copied := harness.Decode[api.JobStatus](t, colleague.Post("/jobs/"+job+"/copy", nil)).Name
	colleague.AwaitEnd(copied, api.StateSucceeded, "")
	wantSame(t, "the files that a submitter sees", colleague.Attempts(copied)[0].Files, []api.InputFile{file})
	seen := withToken(e.Client, "viewer").Attempts(copied)[0]
	if seen.Files != nil || seen.Command != nil {
		t.Errorf("a viewer sees %s", harness.JSON(seen))
	}
}

func TestJobTokenReachesOnlyTheFilesThatItsJobWasGiven(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    allowChildJobs: true"))
	private := e.Upload("private", []byte("of another batch"))
	e.SubmitJob(heldWith(private))
	_, token := runningJobAndToken(e)

	parent := withToken(e.Client, token)
	wantRefusal(t, parent.Do("POST", "/jobs", heldWith(private)), 422, "not among your uploads")
	parent.SubmitJob(heldWith(parent.Upload("own", []byte("of the job"))))
	gathering := func(after string) string {
		return `{"after": ["` + after + `"], "jobScheduleDescriptions": [{"upstream": true}]}`
	}
	wantRefusal(t, parent.Do("POST", "/batches", gathering(e.SubmitBatch(heldBatch(1)).Name)), 403, "that it submitted")
	parent.SubmitBatch(gathering(parent.SubmitBatch(heldBatch(1)).Name))

	job := harness.Client{T: t, URL: e.URL, Base: "/", Token: token}

	wantRefusal(t, job.Do("GET", protocol.InputPath+"?id="+private.ID, nil), 404, "no such file")
	wantRefusal(t, job.Do("GET", protocol.InputPath+"?id=00000000-0000-0000-0000-000000000001.abc", nil), 404, "no such file")
	wantRefusal(t, job.Do("GET", protocol.UpstreamPath, nil), 403, "upstream")
	wantRefusal(t, job.Do("PUT", protocol.OutputPath+"?path=a", "text"), 403, "outputs")
	wantRefusal(t, withToken(job, "").Do("GET", protocol.InputPath+"?id="+private.ID, nil), 401, "token")
}
