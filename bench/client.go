package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/batchyard/batchyard/api"
)

// A client calls a server that may be overloaded. Unlike the server's own
// methods, it gives up when its context ends, and can outlast a refusal.
type client struct {
	ctx     context.Context
	baseURL string
	tally   *tally // gets the failures that the client carries on after
}

// A busyError is a 429 with Retry-After.
type busyError struct {
	error
	retryAfter time.Duration
}

// withTimeout gives a client whose requests all end within the limit.
func (c client) withTimeout(limit time.Duration) (client, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(c.ctx, limit)
	c.ctx = ctx
	return c, cancel
}

// send returns the reply's body. Any status but 200 is an error.
func (c client) send(method, path string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(c.ctx, method, c.baseURL+path, body)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", method, path, err)
	}
	if response.StatusCode == http.StatusOK {
		return reply, nil
	}

	refusal := fmt.Errorf("%s %s: %s: %.300s", method, path, response.Status, bytes.TrimSpace(reply))
	seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
	if err == nil && response.StatusCode == http.StatusTooManyRequests {
		return nil, busyError{refusal, time.Duration(seconds) * time.Second}
	}
	return nil, refusal
}

// sendJSON is send that decodes the reply.
func (c client) sendJSON(method, path string, body []byte, reply any) error {
	text, err := c.send(method, path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, reply)
}

// submit returns the new batch's name.
func (c client) submit(body []byte) (string, error) {
	var status api.BatchStatus
	err := c.sendJSON(http.MethodPost, "/batches?jobs=false", body, &status)
	return status.Name, err
}

// submitHeavy is submit for a request that the server may put off. It comes back when it is told to.
func (c client) submitHeavy(body []byte) (string, error) {
	for {
		name, err := c.submit(body)
		busy, isBusy := errors.AsType[busyError](err)
		if !isBusy {
			return name, err
		}
		c.tally.recordRetry()
		sleep(c.ctx, busy.retryAfter)
	}
}

// status reads a batch without its jobs.
func (c client) status(name string) (api.BatchStatus, error) {
	var status api.BatchStatus
	err := c.sendJSON(http.MethodGet, "/batches/"+name+"?jobs=false", nil, &status)
	return status, err
}

// awaitStatus polls a batch until it is as wanted. GET /wait would not do, because
// it answers as soon as a batch cannot succeed, and not when the batch is complete.
func (c client) awaitStatus(name, what string, wanted func(api.BatchStatus) bool) (api.BatchStatus, error) {
	began := time.Now()
	for c.ctx.Err() == nil {
		status, err := c.status(name)
		if err == nil && wanted(status) {
			return status, nil
		}
		if c.ctx.Err() == nil {
			c.tally.record(err)
		}
		// Pausing for 2% of the time so far measures a short wait closely, and adds little load to a long one.
		sleep(c.ctx, max(2*time.Millisecond, time.Since(began)/50))
	}
	return api.BatchStatus{}, fmt.Errorf("gave up waiting for %s to %s, after %.0f s", name, what, time.Since(began).Seconds())
}

// awaitOutcome waits until a batch is complete, and checks that it and all its jobs ended as expected.
func (c client) awaitOutcome(name string, expected api.Outcome) error {
	status, err := c.awaitStatus(name, "complete", isComplete)
	if err != nil {
		return err
	}
	asExpected := status.Counts.Succeeded
	if expected == api.OutcomeStopped {
		asExpected = status.Counts.Stopped
	}
	if status.Outcome != expected || asExpected != status.Counts.Total {
		return fmt.Errorf("%s ended %s with %+v; expected all %s", name, status.Outcome, status.Counts, expected)
	}
	return nil
}

func isComplete(status api.BatchStatus) bool { return status.Condition == api.ConditionCompleted }

// stopAndWait stops a batch of which no job has started, and waits until it is complete.
func (c client) stopAndWait(name string) error {
	_, err := c.send(http.MethodPost, "/batches/"+name+"/stop", nil)
	if err != nil {
		return err
	}
	return c.awaitOutcome(name, api.OutcomeStopped)
}

// sleep returns early if the context ends.
func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
}
