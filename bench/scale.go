package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/history"
)

const liveJobs = 2000

// A backlog is a server with a history, and a queue that cannot start.
type backlog struct {
	*server
	finishedJob, queuedBatch string
}

// newBacklog runs one real batch of 100 and copies it. The queued jobs ask for
// more CPUs than any node has: nine tenths in one batch, the rest one by one.
func (b *bench) newBacklog(finished, queued int) backlog {
	log.Printf("making %d finished and %d queued jobs", finished, queued)
	l := backlog{server: b.serve("")}
	original := l.submit("/batches", batchOf(100, api.BatchScheduleDescription{}))
	l.awaitSuccess("batch", original)
	b.awaitEmpty(l.namespace)
	l.stop()
	l.start("cluster: {maxStarting: 5}")
	check(history.Multiply(b.ctx, l.dbURL, original, finished/100-1))
	var members []api.JobStatus
	check(json.Unmarshal(l.get("/batches/"+original+"/jobs"), &members))
	l.finishedJob = members[0].Name

	unfit := api.RadixJobComponentConfig{Resources: &api.Resources{Requests: api.ResourceList{"cpu": "100000"}}}
	l.queuedBatch = l.submit("/batches?jobs=false", batchOf(queued*9/10, api.BatchScheduleDescription{DefaultRadixJobComponentConfig: unfit}))
	l.flood(string(must(json.Marshal(unfit))), func(sent int64) bool { return sent <= int64(queued/10) })
	b.sql(l.dbURL, "VACUUM ANALYZE")
	b.sql(l.dbURL, "CHECKPOINT")
	return l
}

func (b *bench) scale() {
	profile := b.profile
	b.profile = "" // only one server can have the address
	small := b.newBacklog(10_000, 1_000)
	defer small.stop()
	b.profile = profile
	large := b.newBacklog(1_000_000, 100_000)
	defer large.stop()

	quick := func(do func(backlog)) func(backlog) float64 {
		return func(l backlog) float64 {
			return 1000 * medianOf(101, func() float64 { return timed(func() { do(l) }) })
		}
	}
	for _, operation := range []struct {
		name    string
		measure func(backlog) float64
	}{
		{"Get a job", quick(func(l backlog) { l.get("/jobs/" + l.finishedJob) })},
		{"List a page of jobs", quick(func(l backlog) { l.get("/jobs?limit=100") })},
		{"List a page of finished jobs", quick(func(l backlog) { l.get("/jobs?phase=Succeeded") })},
		{"Batch summary", quick(func(l backlog) { l.get("/batches/" + l.queuedBatch + "?jobs=false") })},
		{"Submit", quick(func(l backlog) { l.submit("/jobs", []byte(`{"suspend": true}`)) })},
		{"Launch a new job, POST to Job created", func(l backlog) float64 { return l.launch(func() { l.submit("/jobs", nil) }) }},
		{"Launch from the queue, stop to next Job created", func(l backlog) float64 { return l.launch(l.freeSlot) }},
	} {
		b.compare(large.server, row{
			name: operation.name + ", with 1,000,000 finished and 100,000 queued against 10,000 and 1,000", unit: "ms", target: 1.5, baselineServer: small.server,
			ours: func() float64 { return operation.measure(large) }, baseline: func() float64 { return operation.measure(small) },
		})
	}
	large.memory()
}

// freeSlot stops one of the backlog's live jobs.
func (l backlog) freeSlot() {
	var live []api.JobStatus
	check(json.Unmarshal(l.get("/jobs?status=Active&limit=1"), &live))
	l.call(http.MethodPost, "/api/v1/jobs/"+live[0].Name+"/stop", nil)
}

// launch times from a cause to the creation of the next Kubernetes Job.
func (l backlog) launch(cause func()) float64 {
	b := l.bench
	jobs := b.stack.Client.BatchV1().Jobs(l.namespace)
	from := must(jobs.List(b.ctx, metav1.ListOptions{Limit: 1})).ResourceVersion
	watcher := must(jobs.Watch(b.ctx, metav1.ListOptions{ResourceVersion: from}))
	defer watcher.Stop()
	return 1000 * medianOf(7, func() float64 {
		defer time.Sleep(250 * time.Millisecond) // each launch meets a worker at rest
		return timed(func() {
			cause()
			for event := range watcher.ResultChan() {
				if event.Type == watch.Added {
					return
				}
			}
			check(errors.New("the watch ended before a Job was created"))
		})
	})
}

// memory starts the server anew, lets it launch more of the backlog, and reads its resident set while it serves.
func (l backlog) memory() {
	l.stop()
	l.start(fmt.Sprintf("cluster: {maxStarting: %d}", liveJobs))
	l.bench.await("the Jobs to be live", func() bool {
		time.Sleep(time.Second)
		var components []api.Component
		check(json.Unmarshal(l.get("/components"), &components))
		return components[0].Counts.Active >= liveJobs
	})
	var resident []float64
	for range l.bench.rounds {
		for range 20 {
			l.get("/jobs?phase=Active")
		}
		time.Sleep(4 * time.Second)
		resident = append(resident, l.mebibytes("VmRSS"))
	}
	peak := l.mebibytes("VmHWM")
	fmt.Printf("\nServer memory with that backlog and %d live Jobs\n  resident %.0f MiB (%.0f to %.0f); peak %.0f MiB%s\n", liveJobs,
		median(resident), slices.Min(resident), slices.Max(resident), peak, verdict(peak, 150, false))
}
