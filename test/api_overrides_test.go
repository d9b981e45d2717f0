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
	own, pinned := "/jobs/"+b.JobStatuses[0].Name+"/restart", "/jobs/"+b.JobStatuses[1].Name+"/restart"

	e.Post(own, `{"imageTagName": "2"}`)
	wantRefusal(t, e.Do("POST", pinned, `{"imageTagName": "2"}`), 422, "localhost/pinned:2")
	wantRefusal(t, e.Do("POST", "/batches/"+b.Name+"/restart", `{"imageTagName": "2"}`), 422, "localhost/pinned:2")
	wantRefusal(t, e.Do("POST", own, `{"resources": {"limits": {"memory": "1Gi"}}}`), 422, "memory")
	e.Post(own, `{"resources": {"limits": {"memory": "3Gi"}}}`)

	e.Post(own, `{"image": "localhost/pinned:1"}`)
	wantRefusal(t, e.Do("POST", own, `{"imageTagName": "2"}`), 422, "localhost/pinned:2")
}
