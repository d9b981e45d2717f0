//go:build upgrade

package upgrade_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

const (
	waveCount = 5
	waveSize  = 4
)

// A waveBatch runs a few jobs at a time. Each wave of them runs until the test
// lets it finish, so every step of the rollout meets running and queued jobs.
type waveBatch struct {
	t     *testing.T
	share harness.Share
	name  string
	jobs  []api.JobStatus
}

func submitWaves(in *installation, through *replica) waveBatch {
	request := api.BatchScheduleDescription{MaxParallel: waveSize}
	for i := range waveCount * waveSize {
		job := harness.Shell(fmt.Sprintf(`cat $BATCHYARD_TOKEN_FILE >/share/token-$BATCHYARD_JOB_NAME; echo begin; %s
			until [ -e /share/wave-%d ]; do sleep 0.2; done
			cat $BATCHYARD_PAYLOAD_FILE`, harness.NoteRun, i/waveSize))
		job.Payload = fmt.Sprintf("payload %d", i)
		request.JobScheduleDescriptions = append(request.JobScheduleDescriptions, job)
	}
	submitted := through.SubmitBatch(request)
	return waveBatch{t: in.t, share: in.share, name: submitted.Name, jobs: submitted.JobStatuses}
}

func (b waveBatch) finish(wave int) { b.share.Touch(fmt.Sprint("wave-", wave)) }

// checkRunning waits for a wave to run. Through each replica it reads the live
// logs, and sends reports with the job tokens that the leader made.
func (b waveBatch) checkRunning(wave int, replicas ...*replica) {
	b.t.Helper()
	b.share.AwaitRuns((wave + 1) * waveSize)
	for i := wave * waveSize; i < (wave+1)*waveSize; i++ {
		name := b.jobs[i].Name
		for _, r := range replicas {
			r.AwaitStatus(name, api.StateRunning)
			readLog := func() string { return string(r.Get("/jobs/" + name + "/logs").Body) }
			harness.Await(b.t, "the live log", readLog, func(log string) bool { return log == "begin\n" })
		}
		asJob := replicas[i%len(replicas)].Client
		asJob.Token = b.share.Read("token-" + name)
		asJob.Expect(http.StatusOK, http.MethodPut, "/jobs/"+name+"/report", fmt.Sprintf(`{"metrics": {"index": %d}}`, i))
	}
}

func TestBatchRunsOnceThroughARollingUpgrade(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, adminToken)
	// A binary does not start on a schema newer than its own, so all old replicas start first.
	firstOld := in.serve(*oldBinary)
	in.awaitLeader(firstOld)
	secondOld := in.serve(*oldBinary)
	lastOld := in.serve(*oldBinary)
	firstCursor := firstOld.Get("/batches").Header.Get("X-Event-Cursor")
	b := submitWaves(in, firstOld)
	b.checkRunning(0, firstOld)

	t.Log("a new replica migrates the schema, and an old one goes on leading")
	firstNew := in.serve(*newBinary)
	b.finish(0)
	b.checkRunning(1, firstOld, firstNew)
	in.awaitLeader(firstOld)
	checkStopAndRestart(in, firstNew, firstOld)

	t.Log("the new replica takes over while a wave ends")
	b.finish(1)
	in.handOver(firstOld, firstNew, secondOld, lastOld)
	b.checkRunning(2, secondOld, firstNew)
	checkStopAndRestart(in, secondOld, firstNew)

	t.Log("an old replica takes over what the new one started")
	b.finish(2)
	in.handOver(firstNew, secondOld, lastOld)
	secondNew := in.serve(*newBinary)
	b.checkRunning(3, secondOld, secondNew)

	t.Log("a new replica takes over again, and finishes the batch")
	in.handOver(secondOld, secondNew, lastOld)
	b.finish(3)
	b.checkRunning(4, lastOld, secondNew)
	b.finish(4)
	secondNew.AwaitCompleted(b.name)
	in.AwaitClean()

	b.checkEachJobRanOnce()
	b.checkRecord(lastOld)
	b.checkRecord(secondNew)
	b.checkEvents(firstCursor, lastOld, secondNew)
}

// checkStopAndRestart has a replica that does not lead take requests, which the leader must carry out.
func checkStopAndRestart(in *installation, follower, leader *replica) {
	in.t.Helper()
	name := follower.SubmitJob(harness.Shell(`test $BATCHYARD_ATTEMPT = 2 && exit; ` + harness.UntilStopped)).Name
	leader.AwaitStatus(name, api.StateRunning)
	follower.Post("/jobs/"+name+"/stop", nil)
	leader.AwaitStatus(name, api.StateStopped)
	follower.Post("/jobs/"+name+"/restart", nil)
	leader.AwaitStatus(name, api.StateSucceeded)
	follower.Expect(http.StatusOK, http.MethodDelete, "/jobs/"+name, nil)
	leader.Expect(http.StatusNotFound, http.MethodGet, "/jobs/"+name, nil)
}

// checkEachJobRanOnce asks the programs themselves, and not Batchyard.
func (b waveBatch) checkEachJobRanOnce() {
	var want []string
	for _, job := range b.jobs {
		want = append(want, job.Name+"/1")
	}
	got := b.share.Runs()
	slices.Sort(want)
	slices.Sort(got)
	if !slices.Equal(got, want) {
		b.t.Errorf("these programs started: %q, want %q", got, want)
	}
}

// checkRecord reads the results and stored logs, of which each version wrote some.
func (b waveBatch) checkRecord(r *replica) {
	b.t.Helper()
	results := slices.Collect(strings.Lines(string(r.Get("/batches/" + b.name + "/results").Body)))
	if len(results) != len(b.jobs) {
		b.t.Fatalf("got %d results, want %d", len(results), len(b.jobs))
	}
	for i, line := range results {
		result := harness.Decode[api.JobResult](b.t, harness.Reply{Body: []byte(line)})
		payload := fmt.Sprintf("payload %d", i)
		metrics := fmt.Sprintf(`{"index":%d}`, i)
		if result.Name != b.jobs[i].Name ||
			result.Phase != api.PhaseSucceeded ||
			result.Payload != payload ||
			harness.JSON(result.Metrics) != metrics {
			b.t.Errorf("the result of job %d is %s", i, line)
		}
		if log := string(r.Get("/jobs/" + result.Name + "/logs").Body); log != "begin\n"+payload {
			b.t.Errorf("the log of job %d is %q", i, log)
		}
	}
}

// checkEvents wants one history from both versions, also for a reader that moves from one to the other.
func (b waveBatch) checkEvents(cursor string, released, current *replica) {
	b.t.Helper()
	history := b.readEvents(released, cursor)
	for _, job := range b.jobs {
		successes := 0
		for _, e := range history {
			if e.job == job.Name && e.status == api.StateSucceeded {
				successes++
			}
		}
		if successes != 1 {
			b.t.Errorf("job %s has %d events of its success", job.Name, successes)
		}
	}
	if got := b.readEvents(current, cursor); !slices.Equal(got, history) {
		b.t.Errorf("the new replica gives the events %v, and the old one %v", got, history)
	}
	middle := len(history) / 2
	for _, r := range []*replica{released, current} {
		if got := b.readEvents(r, history[middle].id); !slices.Equal(got, history[middle+1:]) {
			b.t.Errorf("resuming after %s gives %v, want %v", history[middle].id, got, history[middle+1:])
		}
	}
}

// An eventSummary is what both versions must agree on.
type eventSummary struct {
	id     string
	kind   api.EventType
	job    string
	status api.State
}

// readEvents reads the batch's events from a cursor up to its completion.
func (b waveBatch) readEvents(r *replica, cursor string) []eventSummary {
	t := b.t
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	address := r.URL + "/api/v1/events?batch=" + b.name + "&after=" + cursor
	request := harness.Must(http.NewRequestWithContext(ctx, http.MethodGet, address, nil))(t)
	request.Header.Set("Authorization", "Bearer "+r.Token)
	reply := harness.Must(http.DefaultClient.Do(request))(t)
	defer reply.Body.Close()

	var events []eventSummary
	lines := bufio.NewScanner(reply.Body)
	for lines.Scan() {
		data, isData := strings.CutPrefix(lines.Text(), "data: ")
		if !isData {
			continue
		}
		var event api.Event
		if err := json.Unmarshal([]byte(data), &event); err != nil {
			t.Fatal(err)
		}
		summary := eventSummary{id: event.ID, kind: event.Type}
		if event.Job != nil {
			summary.job = event.Job.Name
			summary.status = event.Job.Status
		}
		events = append(events, summary)
		// The batch's own event closes the change that completes it.
		if event.Type == api.EventTypeBatchChanged && event.Batch.Condition == api.ConditionCompleted {
			return events
		}
	}
	t.Fatalf("the stream (%s) ended before the batch did: %v, after %v", reply.Status, lines.Err(), events)
	return nil
}
