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

// liveJobs is how many Kubernetes Jobs the server has while its memory is measured.
const liveJobs = 2000

// A backlog is a server with a history, and a queue that cannot start.
type backlog struct {
	*server
	finishedJob string // the name of one job of the history
	queuedBatch string // the name of the batch that holds most of the queue
}

// newBacklog starts a server that has so many finished and queued jobs.
func (b *bench) newBacklog(finished, queued int) backlog {
	log.Printf("making %d finished and %d queued jobs", finished, queued)
	l := backlog{server: b.serve()}

	// The history is one batch that really ran, and copies of it.
	const batchSize = 100
	original := l.submit("/batches", batchOf(batchSize, api.BatchScheduleDescription{}))
	l.awaitSuccess("batch", original)
	b.awaitEmpty(l.namespace)
	l.stop()
	l.start("cluster: {maxStarting: 5}")
	check(history.Multiply(b.ctx, l.databaseURL, original, finished/batchSize-1))
	var members []api.JobStatus
	l.getJSON("/batches/"+original+"/jobs", &members)
	l.finishedJob = members[0].Name

	// The queued jobs ask for more CPUs than any node has. Nine tenths are one batch, and the rest are single jobs.
	tooLarge := api.RadixJobComponentConfig{Resources: &api.Resources{Requests: api.ResourceList{"cpu": "100000"}}}
	request := batchOf(queued*9/10, api.BatchScheduleDescription{DefaultRadixJobComponentConfig: tooLarge})
	l.queuedBatch = l.submit("/batches?jobs=false", request)
	singleJob := string(must(json.Marshal(tooLarge)))
	l.flood(singleJob, func(number int64) bool { return number <= int64(queued/10) })

	b.sql(l.databaseURL, "VACUUM ANALYZE")
	b.sql(l.databaseURL, "CHECKPOINT")
	return l
}

// scaleOperations should take no longer on a large backlog than on a small one. Each measure gives milliseconds.
var scaleOperations = []struct {
	name    string
	measure func(backlog) float64
}{
	{
		name:    "Get a job",
		measure: timeRequest(func(l backlog) { l.get("/jobs/" + l.finishedJob) }),
	},
	{
		name:    "List a page of jobs",
		measure: timeRequest(func(l backlog) { l.get("/jobs?limit=100") }),
	},
	{
		name:    "List a page of finished jobs",
		measure: timeRequest(func(l backlog) { l.get("/jobs?phase=Succeeded") }),
	},
	{
		name:    "Batch summary",
		measure: timeRequest(func(l backlog) { l.get("/batches/" + l.queuedBatch + "?jobs=false") }),
	},
	{
		name:    "Submit",
		measure: timeRequest(func(l backlog) { l.submit("/jobs", []byte(`{"suspend": true}`)) }),
	},
	{
		name:    "Launch a new job, POST to Job created",
		measure: func(l backlog) float64 { return l.timeLaunch(func() { l.submit("/jobs", nil) }) },
	},
	{
		name:    "Launch from the queue, stop to next Job created",
		measure: func(l backlog) float64 { return l.timeLaunch(l.freeSlot) },
	},
}

// scale compares each of scaleOperations on a large backlog with the same on one a hundredth of its size.
// Then it measures the memory of the server that has the large one.
func (b *bench) scale() {
	profileAddress := b.profileAddress
	b.profileAddress = "" // only one server can have the address
	small := b.newBacklog(10_000, 1_000)
	defer small.stop()
	b.profileAddress = profileAddress
	large := b.newBacklog(1_000_000, 100_000)
	defer large.stop()

	for _, operation := range scaleOperations {
		b.compare(large.server, row{
			name:           operation.name + ", with 1,000,000 finished and 100,000 queued against 10,000 and 1,000",
			unit:           "ms",
			target:         1.5,
			ours:           func() float64 { return operation.measure(large) },
			baseline:       func() float64 { return operation.measure(small) },
			baselineServer: small.server,
		})
	}
	large.measureMemory()
}

// timeRequest makes a measure that repeats a quick request, and gives its median time in milliseconds.
func timeRequest(send func(backlog)) func(backlog) float64 {
	return func(l backlog) float64 {
		sendOnce := func() float64 {
			return timed(func() { send(l) })
		}
		return 1000 * medianOf(101, sendOnce)
	}
}

// freeSlot stops one of the backlog's live jobs.
func (l backlog) freeSlot() {
	var live []api.JobStatus
	l.getJSON("/jobs?status=Active&limit=1", &live)
	l.call(http.MethodPost, "/api/v1/jobs/"+live[0].Name+"/stop", nil)
}

// timeLaunch gives the median milliseconds from a cause to the creation of the next Kubernetes Job.
func (l backlog) timeLaunch(cause func()) float64 {
	b := l.bench
	jobs := b.stack.Client.BatchV1().Jobs(l.namespace)
	from := must(jobs.List(b.ctx, metav1.ListOptions{Limit: 1})).ResourceVersion
	watcher := must(jobs.Watch(b.ctx, metav1.ListOptions{ResourceVersion: from}))
	defer watcher.Stop()
	return 1000 * medianOf(7, func() float64 {
		seconds := timed(func() {
			cause()
			awaitAdded(watcher)
		})
		time.Sleep(250 * time.Millisecond) // so that the next launch finds the worker idle
		return seconds
	})
}

// awaitAdded returns when the watch reports a new Job.
func awaitAdded(watcher watch.Interface) {
	for event := range watcher.ResultChan() {
		if event.Type == watch.Added {
			return
		}
	}
	check(errors.New("the watch ended before a Job was created"))
}

// measureMemory starts the server anew, lets it launch more of the backlog, and prints its resident set while it serves.
func (l backlog) measureMemory() {
	l.stop()
	l.start(fmt.Sprintf("cluster: {maxStarting: %d}", liveJobs))
	l.bench.await("the Jobs to be live", func() bool {
		time.Sleep(time.Second)
		var components []api.Component
		l.getJSON("/components", &components)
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
	fmt.Printf("\nServer memory with that backlog and %d live Jobs\n", liveJobs)
	fmt.Printf("  resident %.0f MiB (%.0f to %.0f); peak %.0f MiB%s\n",
		median(resident), slices.Min(resident), slices.Max(resident), peak, verdict(peak, 150, false))
}
