package test

import (
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

func TestRestartOverridesAreJudgedWithTheJobsOwnSettings(t *testing.T) {
	t.Parallel()
	e := harness.New(t, `components: [{name: compute, image: "localhost/own:1", allowedImages: ["localhost/own", "localhost/pinned:1"]}]`)
	b := e.SubmitBatch(`{"suspend": true, "defaultRadixJobComponentConfig": {"resources": {"requests": {"memory": "2Gi"}}},
		"jobScheduleDescriptions": [{}, {"image": "localhost/pinned:1"}]}`)
	own := "/jobs/" + b.JobStatuses[0].Name + "/restart"
	pinned := "/jobs/" + b.JobStatuses[1].Name + "/restart"

	e.Post(own, `{"imageTagName": "2"}`)
	wantRefusal(t, e.Do("POST", pinned, `{"imageTagName": "2"}`), 422, "localhost/pinned:2")
	wantRefusal(t, e.Do("POST", "/batches/"+b.Name+"/restart", `{"imageTagName": "2"}`), 422, "localhost/pinned:2")
	wantRefusal(t, e.Do("POST", own, `{"resources": {"limits": {"memory": "1Gi"}}}`), 422, "memory")
	e.Post(own, `{"resources": {"limits": {"memory": "3Gi"}}}`)

	e.Post(own, `{"image": "localhost/pinned:1"}`)
	wantRefusal(t, e.Do("POST", own, `{"imageTagName": "2"}`), 422, "localhost/pinned:2")
}

func TestRestartOverridesCannotUseAnOlderRevisionsGrants(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    forbidOverrides: [image, command]", "    podTemplate: {spec: {serviceAccountName: trusted}}"))
	b := e.SubmitBatch(heldBatch(1))
	job := "/jobs/" + b.JobStatuses[0].Name
	if err := e.App.Reload(t.Context(), harness.Parse(t, harness.Config())); err != nil {
		t.Fatal(err)
	}
	for _, body := range []string{`{"command": ["env"]}`, `{"image": "localhost/other"}`, `{"imageTagName": "2"}`} {
		wantRefusal(t, e.Do("POST", job+"/restart", body), 422, "the revision that the batch keeps")
		wantRefusal(t, e.Do("POST", "/batches/"+b.Name+"/restart", body), 422, "the revision that the batch keeps")
	}
	e.Post(job+"/restart", `{"backoffLimit": 1}`)
	e.Post(job+"/copy", `{"command": ["true"]}`)
}
