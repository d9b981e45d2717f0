package main

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	burstBodies  = 20
	arrayJobs    = 500
	uploadPause  = 10 * time.Second
	payloadBytes = 1_000_000 // the largest payload that Batchyard accepts
)

// A load is heavy work in the busy component.
type load struct {
	name      string // for -rows neighbours:NAME
	title     string
	maxQueued int  // the busy component's; 0 for the default
	gzipQuiet bool // the quiet component compresses its submits

	// prepare does all that comes before the load, and returns the load itself.
	// The quiet component is measured for as long as that runs.
	prepare func(busy client) (run func())
}

var loads = []load{
	{
		name:    "fan-in",
		title:   "the stop of a batch in which one job depends on 99,999",
		prepare: func(busy client) func() { return prepareStop(busy, fanIn(bulkJobs)) },
	},
	{
		name:    "dense",
		title:   "the stop of a dense layer of 1,000 by 1,000",
		prepare: func(busy client) func() { return prepareStop(busy, denseLayer(1_000)) },
	},
	{
		name:    "after",
		title:   "a submit of 100,000 jobs after a running batch",
		prepare: prepareSubmitAfter,
	},
	{
		name:      "burst",
		title:     "twenty submits of count: 100000 at once",
		maxQueued: 2 * burstBodies * bulkJobs,
		prepare:   prepareBurst,
	},
	{
		name:      "upload",
		title:     "a chunked upload paused after 65 KiB, with the quiet submit gzipped",
		gzipQuiet: true,
		prepare:   preparePausedUpload,
	},
	{
		name:    "payload",
		title:   "a running array of 500 jobs with one 1 MB payload",
		prepare: prepareLargePayload,
	},
}

// prepareStop submits the jobs suspended. The load is their stop, until the batch is complete.
func prepareStop(busy client, jobs graph) func() {
	name := must(busy.submitHeavy(jobs.suspendedRequest()))
	return func() { check(busy.stopAndWait(name)) }
}

// prepareSubmitAfter starts a batch that keeps running. The load is a large submit that names it in after.
func prepareSubmitAfter(busy client) func() {
	// Ten at a time gives the worker results to write every second, and leaves the control plane mostly idle.
	running := must(busy.submitHeavy(arrayOf(10_000, payload, api.BatchScheduleDescription{MaxParallel: 10})))
	request := batchOf(bulkJobs, api.BatchScheduleDescription{After: []string{running}})
	before := must(busy.awaitStatus(running, "have a job succeed", func(status api.BatchStatus) bool {
		return status.Counts.Succeeded > 0
	}))
	return func() {
		must(busy.submitHeavy(request))
		after := must(busy.status(running))
		if isComplete(after) {
			check(fmt.Errorf("%s ended before the submit that was to overlap it", running))
		}
		log.Printf("%d jobs of the running batch succeeded during the submit", after.Counts.Succeeded-before.Counts.Succeeded)
	}
}

// prepareBurst makes a load of tiny requests that each cause the most work, and lasts until all are answered.
func prepareBurst(busy client) func() {
	request := arrayOf(bulkJobs, payload, api.BatchScheduleDescription{Suspend: true})
	return func() {
		var submits sync.WaitGroup
		for range burstBodies {
			submits.Go(func() {
				_, err := busy.submitHeavy(request)
				busy.tally.record(err)
			})
		}
		submits.Wait()
	}
}

// preparePausedUpload sends the start of a body of unknown length. The load is a pause, and then the rest.
func preparePausedUpload(busy client) func() {
	// This is just over what the server reads without drawing on its memory budget.
	const sentBeforePause = 65 << 10
	start := `{"suspend": true, "payload": "` + strings.Repeat("x", sentBeforePause)
	body, upload := io.Pipe()
	result := make(chan error, 1)
	go func() {
		_, err := busy.send(http.MethodPost, "/jobs", body)
		result <- err
	}()
	// Writes fail only if the request has, and result then says why.
	_, _ = io.WriteString(upload, start[:sentBeforePause])
	sleep(busy.ctx, 200*time.Millisecond) // for the server to read it

	return func() {
		sleep(busy.ctx, uploadPause)
		_, _ = io.WriteString(upload, start[sentBeforePause:]+`"}`)
		check(upload.Close())
		check(<-result)
	}
}

// prepareLargePayload gets an array under way. The load is the rest of its run.
func prepareLargePayload(busy client) func() {
	// Random text, so that compression cannot make it small.
	random := make([]byte, base64.StdEncoding.DecodedLen(payloadBytes))
	must(rand.Read(random))
	request := arrayOf(arrayJobs, base64.StdEncoding.EncodeToString(random), api.BatchScheduleDescription{})
	name := must(busy.submitHeavy(request))
	must(busy.awaitStatus(name, "launch a job", func(status api.BatchStatus) bool {
		return status.Counts.Waiting < status.Counts.Total
	}))
	return func() { check(busy.awaitOutcome(name, api.OutcomeSucceeded)) }
}

// arrayOf makes a request run one job description count times, and encodes it.
func arrayOf(count int32, sharedPayload string, request api.BatchScheduleDescription) []byte {
	request.Count = &count
	request.JobScheduleDescriptions = []api.JobScheduleDescription{{Payload: sharedPayload}}
	return must(json.Marshal(request))
}
