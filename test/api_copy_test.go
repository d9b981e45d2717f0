package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func TestACopyOfSomeJobsStoresWhatTheyShareOnce(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	conn := harness.Must(pgx.Connect(t.Context(), e.DatabaseURL))(t)
	defer conn.Close(t.Context())
	source := e.SubmitBatch("suspend: true\ncount: 8\njobScheduleDescriptions: [{payload: a}, {payload: b}]")
	for _, index := range []int{1, 3, 4, 5} {
		e.Post("/jobs/"+source.JobStatuses[index].Name+"/stop", nil)
	}
	wantCopy := func(name, payloads string) {
		t.Helper()
		var got strings.Builder
		for _, job := range e.Batch(name).JobStatuses {
			got.Write(e.Get("/jobs/" + job.Name + "/payload").Body)
		}
		var stored int
		const sql = `SELECT count(payload) FROM specs JOIN batches ON key = batch WHERE name = $1`
		if err := conn.QueryRow(t.Context(), sql, name).Scan(&stored); err != nil {
			t.Fatal(err)
		}
		wantSame(t, "the jobs' payloads, and how many are stored", fmt.Sprint(got.String(), " ", stored), payloads+" 2")
	}

	stopped := harness.Decode[api.BatchStatus](t, e.Post("/batches/"+source.Name+"/copy?phase=Stopped", nil)).Name
	wantCopy(stopped, "bbab")
	again := harness.Decode[api.BatchStatus](t, e.Post("/batches/"+stopped+"/copy", nil)).Name
	wantCopy(again, "bbab")
	e.Expect(http.StatusOK, http.MethodPatch, "/batches/"+again, "count: 6")
	wantCopy(again, "bbabba")
}
