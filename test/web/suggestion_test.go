//go:build web

package web_test

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/shortjobs"
	"github.com/batchyard/batchyard/test/harness"
)

func TestTheSuggestionOfReusePodsAppearsLiveAndStays(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	// Only a sample's worth of the jobs run, which keeps the test short.
	jobs := make([]api.JobScheduleDescription, 50)
	for i := shortjobs.SampleSize; i < len(jobs); i++ {
		jobs[i].Suspend = true
	}
	name := e.SubmitBatch(harness.Jobs(jobs...)).Name
	const isShown = `document.querySelector("#suggestion").checkVisibility()`

	all := openTab(t, e.URL+batchesPage+"/"+name)
	all.awaitValue(isShown, "true")

	// This page lists no succeeded job, so its updates have nothing to judge.
	waiting := openTab(t, e.URL+batchesPage+"/"+name+"?phase=Waiting")
	e.Post("/batches/"+name+"/stop", nil)
	waiting.await("#empty", "No jobs match")
	waiting.want(isShown, "true")
	waiting.await("#suggestion", "reusePods: true")
}
