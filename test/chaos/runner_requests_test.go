package chaos

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/test/harness"
)

// This file is what a user does during a run in shared pods. Each request goes
// to either replica until it is answered, since a fault may only just have passed.

// post sends a request that must succeed, and that happens once however often it is sent.
func (r *runnerRun) post(path string, body, reply any) {
	r.requests++
	key := fmt.Sprint("request-", r.requests)
	accepted := r.pair.users.sendUntilAnswered(r.t.Context(), path, key, body, reply)
	if !accepted {
		r.t.Fatalf("POST %s was refused", path)
	}
}

func (r *runnerRun) readBatch(name string) (batch api.BatchStatus) {
	harness.Await(r.t, "a read of "+name, func() int {
		return r.pair.users.send(r.t.Context(), http.MethodGet, "/batches/"+name+"?jobs=false", nil, &batch, "")
	}, func(code int) bool { return code == http.StatusOK })
	return batch
}

func (r *runnerRun) awaitCounts(name, what string, passes func(api.Counts) bool) api.Counts {
	return harness.Await(r.t, name+" "+what, func() api.Counts { return r.readBatch(name).Counts }, passes)
}

func unfinished(counts api.Counts) int { return counts.Waiting + counts.Active }

func sharedBatch(jobs, maxParallel int) api.BatchScheduleDescription {
	// One job in so many has files. Both numbers are prime, so that some of those jobs fail.
	fileOdds := 23
	if jobs > 10_000 {
		fileOdds = 97
	}
	descriptions := make([]api.JobScheduleDescription, min(jobs, fileOdds*largeOdds))
	for i := 0; i < len(descriptions); i += fileOdds {
		giveFiles(&descriptions[i], i/fileOdds)
	}

	request := harness.Jobs(descriptions...)
	request.DefaultRadixJobComponentConfig.RestartPolicy = &api.RestartPolicy{
		When:           api.RestartWhenOnInfrastructureFailure,
		BackoffSeconds: new(int32(0)),
		MaxRestarts:    new(int32(100)),
	}
	request.ReusePods = new(true)
	request.Count = new(int32(jobs))
	request.MaxParallel = int32(maxParallel)
	return request
}

// submit is for small batches. The first may take longer to submit than post waits.
func (r *runnerRun) submit(jobs, maxParallel int) (name string) {
	request := sharedBatch(jobs, maxParallel)
	r.pair.users.uploadInputs(r.t.Context(), request.JobScheduleDescriptions...)
	var reply api.BatchStatus
	r.post("/batches", request, &reply)
	r.evidence.Submits = append(r.evidence.Submits, Submit{Name: reply.Name, Jobs: jobs, MaxParallel: maxParallel})
	return reply.Name
}

// keepBusy submits more jobs when few are left, so that a fast machine has work for every fault to hit.
func (r *runnerRun) keepBusy() {
	if r.readBatch(r.current).Counts.Waiting < r.size.moreJobs/10 {
		r.current = r.submit(r.size.moreJobs, r.size.maxParallel)
	}
}

func (r *runnerRun) stopJob(caught target) bool {
	r.evidence.Stopped[caught.Job] = true
	// It is refused if a duplicate of the request that was caught has ended the job.
	return r.pair.users.sendUntilAnswered(r.t.Context(), "/jobs/"+caught.Job+"/stop", "", nil, nil)
}

func (r *runnerRun) restartJob(caught target) bool {
	r.evidence.Restarts[caught.Job]++
	r.post("/jobs/"+caught.Job+"/restart", nil, nil)
	return true
}

func (r *runnerRun) suspendAndResume() (hit bool) {
	return r.holdAndRelease("/batches/{batch}/suspend", "/batches/{batch}/resume")
}

func (r *runnerRun) pauseAndUnpause() (hit bool) { return r.holdAndRelease("/pause", "/unpause") }

// holdAndRelease posts to two paths in turn. Between them it checks that nothing starts once the running jobs have ended.
func (r *runnerRun) holdAndRelease(hold, release string) (hit bool) {
	trap, caught := r.catch(jobGiven)
	name := batchOf(caught.Job)
	r.post(strings.Replace(hold, "{batch}", name, 1), nil, nil)
	trap.drop <- true

	counts := r.awaitCounts(name, "to have no job running", func(counts api.Counts) bool { return counts.Running == 0 })
	before := len(r.programs.read())
	timing.Sleep(r.t.Context(), 300*time.Millisecond)
	for _, record := range r.programs.read()[before:] {
		if batchOf(record.Job) == name {
			r.t.Errorf("%s %s after %s, when its batch had no job running", record.Attempt, record.What, hold)
		}
	}

	r.post(strings.Replace(release, "{batch}", name, 1), nil, nil)
	return counts.Waiting > 0
}

// stopAndRestartBatch uses a batch of its own, since it gives a second attempt to every job that is left.
func (r *runnerRun) stopAndRestartBatch() (hit bool) {
	name := r.submit(500, 2)
	r.awaitCounts(name, "to begin", func(counts api.Counts) bool { return counts.Succeeded > 0 })

	r.evidence.Stopped[name] = true
	r.pair.users.sendUntilAnswered(r.t.Context(), "/batches/"+name+"/stop", "", nil, nil) // it may have ended
	counts := r.awaitCounts(name, "to stop", func(counts api.Counts) bool { return unfinished(counts) == 0 })
	if counts.Stopped == 0 {
		return false
	}
	r.evidence.Restarts[name]++
	r.post("/batches/"+name+"/restart?phase=Stopped", nil, nil)
	return true
}
