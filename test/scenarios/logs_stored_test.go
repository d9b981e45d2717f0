package scenarios_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// openStream starts a GET whose body is read as it comes.
func openStream(t *testing.T, url string, headers ...string) *http.Response {
	t.Helper()
	request := harness.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil))(t)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := harness.Must((&http.Client{Timeout: 2 * harness.Patience}).Do(request))(t)
	t.Cleanup(func() { response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(response.Body)
		t.Fatalf("GET %s: %d %s", url, response.StatusCode, body)
	}
	return response
}

func connectToDatabase(t *testing.T, e *harness.Env) *pgx.Conn {
	t.Helper()
	conn := harness.Must(pgx.Connect(t.Context(), e.DatabaseURL))(t)
	t.Cleanup(func() { conn.Close(t.Context()) })
	return conn
}

func countInDatabase(t *testing.T, conn *pgx.Conn, sql string) (n int) {
	t.Helper()
	if err := conn.QueryRow(t.Context(), sql).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

func expectLog(t *testing.T, e *harness.Env, job, query, want string) {
	t.Helper()
	if got := string(e.Get("/jobs/" + job + "/logs" + query).Body); got != want {
		t.Errorf("logs%s: got %.500q, want %.500q", query, got, want)
	}
}

func TestStoppedJobsLogIsReadableAfterItsPodHasGone(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	request := harness.Shell(`trap 'echo saving; sleep 1; echo saved >&2; exit 143' TERM; echo working; sleep 3600 & wait`)
	request.Suspend = true
	job := e.SubmitJob(request).Name
	expectLog(t, e, job, "", "")
	followed := bufio.NewReader(openStream(t, e.URL+"/api/v1/jobs/"+job+"/logs?follow").Body)
	e.Post("/jobs/"+job+"/resume", nil)
	if line, err := followed.ReadString('\n'); line != "working\n" {
		t.Fatalf("following from before the start gave %q, %v", line, err)
	}
	expectLog(t, e, job, "", "working\n")

	e.Post("/jobs/"+job+"/stop", nil)

	if rest, err := io.ReadAll(followed); string(rest) != "saving\nsaved\n" || err != nil {
		t.Errorf("the follower's log ends with %q, %v", rest, err)
	}
	e.AwaitStatus(job, api.StateStopped)
	e.AwaitClean()
	expectLog(t, e, job, "", "working\nsaving\nsaved\n")
	expectLog(t, e, job, "?follow&tail=2", "saving\nsaved\n")
	expectLog(t, e, job, "?tail=0", "")

	e.Expect(http.StatusOK, http.MethodDelete, "/jobs/"+job, nil)
	e.Expect(http.StatusNotFound, http.MethodGet, "/jobs/"+job+"/logs", nil)
	conn := connectToDatabase(t, e)
	harness.Await(t, "the log to go with its job",
		func() int { return countInDatabase(t, conn, `SELECT count(*) FROM logs`) },
		func(n int) bool { return n == 0 },
	)
}

func TestLogsAreKeptForEachPodOfEachAttempt(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	request := harness.Shell(`printf "attempt $BATCHYARD_ATTEMPT"; test $BATCHYARD_ATTEMPT = 2`)
	request.BackoffLimit = new(int32(1))
	job := e.SubmitJob(request).Name

	followed := harness.Must(io.ReadAll(openStream(t, e.URL+"/api/v1/jobs/"+job+"/logs?follow=true").Body))(t)

	first := "attempt 1\n[batchyard: retried in pod " + e.AwaitStatus(job, api.StateFailed).PodStatuses[1].Name + "]\nattempt 1"
	if string(followed) != first {
		t.Errorf("followed %q, want %q", followed, first)
	}
	e.Post("/jobs/"+job+"/suspend", nil)
	e.Post("/jobs/"+job+"/restart", nil)
	expectLog(t, e, job, "", first)
	e.Post("/jobs/"+job+"/resume", nil)
	expectLog(t, e, job, "?follow", "attempt 2")
	e.AwaitClean()
	expectLog(t, e, job, "", "attempt 2")
	expectLog(t, e, job, "?attempt=1", first)
	e.Expect(http.StatusNotFound, http.MethodGet, "/jobs/"+job+"/logs?attempt=3", nil)
	e.Expect(http.StatusUnprocessableEntity, http.MethodGet, "/jobs/"+job+"/logs?attempt=0&tail=-1", nil)
}

func TestStoredLogIsACleanTailThatSaysItIsCut(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("logs: {tailBytes: 1000}"))
	b := e.SubmitBatch(api.BatchScheduleDescription{JobScheduleDescriptions: []api.JobScheduleDescription{
		harness.Shell(`seq 49001 50000`),
		harness.Shell(`printf 'a\000b\377c\n'`),
		// Its tail is stored in several pieces.
		harness.Shell(`trap 'sleep 2; seq 49901 49950; sleep 2; seq 49951 50000; exit 143' TERM; seq 49001 49900; sleep 3600 & wait`),
	}})
	long := b.JobStatuses[0].Name
	binary := b.JobStatuses[1].Name
	stopped := b.JobStatuses[2].Name
	liveStart := "49001\n"
	if harness.SharedPods(t) {
		liveStart = "[batchyard: the log is cut" // a runner holds only the tail
	}
	harness.Await(t, "the live log", func() string { return string(e.Get("/jobs/" + stopped + "/logs").Body) },
		func(log string) bool { return strings.HasPrefix(log, liveStart) && strings.HasSuffix(log, "\n49900\n") })
	e.Post("/jobs/"+stopped+"/stop", nil)
	e.AwaitCompleted(b.Name)
	e.AwaitClean()

	want := "[batchyard: the log is cut: only its last 996 bytes were kept]\n"
	for n := 50001 - 996/len("50000\n"); n <= 50000; n++ {
		want += fmt.Sprintln(n)
	}
	expectLog(t, e, long, "", want)
	expectLog(t, e, stopped, "", want)
	expectLog(t, e, long, "?tail=1", "50000\n")
	expectLog(t, e, binary, "", "a\uFFFDb\uFFFDc\n")
}
