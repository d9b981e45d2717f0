package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	probeTimeout = time.Minute // a quiet batch or a read that takes longer has failed
	readPause    = 50 * time.Millisecond
	readyzPause  = 100 * time.Millisecond
)

// A probe is a small piece of work that is timed again and again.
type probe func(client) error

// once gives the seconds that the probe takes. A failure is counted, and its time is
// kept: leaving out a batch that timed out would make the worst result look good.
func (p probe) once(c client) float64 {
	c, cancel := c.withTimeout(probeTimeout)
	defer cancel()
	return timed(func() { c.tally.record(p(c)) })
}

// repeat runs the probe in the background, at least once and with a pause between runs.
// The function that it returns lets the current run end, and gives the seconds of each.
func (p probe) repeat(c client, pause time.Duration) (finish func() []float64) {
	repeating, stop := context.WithCancel(c.ctx)
	result := make(chan []float64, 1)
	go func() {
		var seconds []float64
		for {
			seconds = append(seconds, p.once(c))
			sleep(repeating, pause)
			if repeating.Err() != nil {
				result <- seconds
				return
			}
		}
	}()
	return func() []float64 {
		stop()
		return <-result
	}
}

func probeReadyz(c client) error {
	_, err := c.send(http.MethodGet, "/readyz", nil)
	return err
}

// A quietUser does light work in the quiet component.
type quietUser struct {
	client    client
	request   []byte // two jobs, the second of which depends on the first
	readBatch string // the name of the batch whose status it reads
}

// quietTimes holds the seconds of each batch and each status read.
type quietTimes struct {
	batches []float64
	reads   []float64
}

func (t *quietTimes) add(more quietTimes) {
	t.batches = append(t.batches, more.batches...)
	t.reads = append(t.reads, more.reads...)
}

// newQuietUser runs a first batch, which warms the server up and gives the user a status to read.
func newQuietUser(c client, compress bool) quietUser {
	u := quietUser{client: c, request: chain(2).request()}
	if compress {
		u.request = gzipped(u.request)
	}
	c, cancel := c.withTimeout(probeTimeout)
	defer cancel()
	u.readBatch = must(c.submit(u.request))
	check(c.awaitOutcome(u.readBatch, api.OutcomeSucceeded))
	return u
}

// measureDuring runs one batch after another, and reads a status, for as long as work runs.
// Every batch starts during the work, and the last may end after it.
func (u quietUser) measureDuring(work func()) quietTimes {
	// The pause is only there so that a server that refuses at once is not flooded.
	finishBatches := probe(u.runBatch).repeat(u.client, readPause)
	finishReads := probe(u.readStatus).repeat(u.client, readPause)
	work()
	// End both at once. Otherwise one would go on after the work while the other finishes.
	var times quietTimes
	var finishing sync.WaitGroup
	finishing.Go(func() { times.reads = finishReads() })
	finishing.Go(func() { times.batches = finishBatches() })
	finishing.Wait()
	return times
}

func (u quietUser) runBatch(c client) error {
	name, err := c.submit(u.request)
	if err != nil {
		return err
	}
	var result api.WaitResult
	err = c.sendJSON(http.MethodGet, "/wait?timeout=1h&batch="+name, nil, &result)
	if err != nil {
		return err
	}
	if result.Result != api.WaitVerdictSatisfied {
		return fmt.Errorf("batch %s: %s", name, result.Message)
	}
	return nil
}

func (u quietUser) readStatus(c client) error {
	_, err := c.status(u.readBatch)
	return err
}

func gzipped(data []byte) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	must(writer.Write(data))
	check(writer.Close())
	return buffer.Bytes()
}
