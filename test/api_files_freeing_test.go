package test

import (
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestFileGoesWhenNothingKeepsIt(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	shared := e.Upload("shared", randomBytes(1<<20))
	first := e.SubmitJob(heldWith(shared)).Name
	second := e.SubmitJob(heldWith(shared)).Name
	// Another command has uploaded the same bytes, and has yet to submit.
	awaited := e.Upload("awaited", []byte("twice"))
	e.Upload("awaited", []byte("twice"))
	third := e.SubmitJob(heldWith(awaited)).Name
	withOutput := handBack(e, []byte("output"))
	awaitBlobs(e, 4)

	for _, job := range []string{first, third, withOutput} {
		e.Expect(200, "DELETE", "/jobs/"+job, nil)
	}
	awaitBlobs(e, 2)
	e.Expect(200, "DELETE", "/jobs/"+second, nil)
	awaitBlobs(e, 1)
	wantRefusal(t, e.Do("POST", "/jobs", heldWith(shared)), 422, "upload it again")
	wantSame(t, "the inputs that wait for a day",
		askDatabase(e, `SELECT count(*) FROM inputs WHERE sha256 = '`+awaited.ID+`' AND review_at IS NOT NULL`), 1)

	askDatabase(e, `
		WITH a_day_later AS (UPDATE uploads SET held_until = held_until - interval '1 day')
		UPDATE inputs SET review_at = review_at - interval '1 day' RETURNING 1`)
	awaitBlobs(e, 0)
	wantSame(t, "the chunks", askDatabase(e, `SELECT count(*) FROM blob_chunks`), 0)
}

func TestBatchOutlastsItsRetentionWhileAnotherWillReadIt(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	var ended []string
	for range 2 {
		ended = append(ended, e.SubmitBatch(harness.Jobs(api.JobScheduleDescription{})).Name)
		e.AwaitCompleted(ended[len(ended)-1])
	}
	reader := e.SubmitBatch(`{"suspend": true, "after": ["` + ended[0] + `"], "jobScheduleDescriptions": [{"upstream": true}]}`)
	e.SubmitBatch(`{"suspend": true, "after": ["` + ended[1] + `"], "jobScheduleDescriptions": [{}]}`)
	awaitExpiry := func(name string) {
		read := func() int { return e.Do("GET", "/batches/"+name, nil).Code }
		harness.Await(t, "the batch to expire", read, func(code int) bool { return code == 404 })
	}

	if err := e.App.Reload(t.Context(), harness.Parse(t, harness.Config("retention: {finishedFor: 1s}"))); err != nil {
		t.Fatal(err)
	}
	awaitExpiry(ended[1])
	e.Get("/batches/" + ended[0]) // it ended first, and is still there
	e.Post("/batches/"+reader.Name+"/stop", nil)
	awaitExpiry(ended[0])
}

func TestWhatADeadReplicaHadOfAnUploadIsFreed(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	doomed := e.StartProcess()
	contents := randomBytes(2 << 20)
	beginUpload(doomed.Client, "", len(contents), contents[:1<<20+1])
	chunks := func() int { return askDatabase(e, `SELECT count(*) FROM blob_chunks`) }
	harness.Await(t, "the first chunks", chunks, func(count int) bool { return count == 2 })
	doomed.Kill()

	e.Upload("again", contents)
	awaitBlobs(e, 2)
	askDatabase(e, `UPDATE blobs SET delete_at = delete_at - interval '15 minutes' WHERE writing RETURNING 1`)
	awaitBlobs(e, 1)
	wantSame(t, "the chunks of the whole upload", chunks(), 4)
}
