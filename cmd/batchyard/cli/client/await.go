package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/timing"
)

const (
	// Polls start quick, for a short job, and slow down as the wait grows long. Between these
	// limits the pause is a sixtieth of the time waited so far: one second after a minute.
	quickestPoll = 200 * time.Millisecond
	slowestPoll  = 2 * time.Second

	// stallAfter is how long nothing must run or change before the cause is looked up.
	stallAfter = 5 * time.Second
)

// await waits for the watches one after another and prints how each ended. It fails if any did not succeed.
func (c *client) await(ctx context.Context, timeout time.Duration, watches ...watch) error {
	limited, cancel := withTimeout(ctx, timeout)
	defer cancel()
	var failure error
	for _, w := range watches {
		state, err := c.pollUntil(limited, w, watchState.ended)
		if err != nil {
			return waitError(limited, w, err)
		}
		if err := c.printSummary(ctx, w, state); err != nil {
			return err
		}
		if state.outcome != api.OutcomeSucceeded {
			failure = exitWith(ExitFailed, nil)
		}
	}
	return failure
}

// withTimeout takes a timeout of 0 to mean none.
func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}

// waitError explains a wait that ended before its subject did, and gives it an exit code.
func waitError(ctx context.Context, w watch, err error) error {
	// If the time ran out while the server could not be reached, the user is told of that and not of the timeout.
	lost, ok := errors.AsType[*connectionError](err)
	unreachable := ok && !errors.Is(lost.cause, context.DeadlineExceeded)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		cause := fmt.Errorf("no longer waiting for %s; the work goes on until `batchyard stop`", w.subject)
		return exitWith(ExitInterrupted, cause)
	case ctx.Err() != nil && !unreachable:
		return exitWith(ExitTimedOut, fmt.Errorf("timed out waiting for %s; the work goes on", w.subject))
	case notFound(err):
		return exitWith(ExitFailed, fmt.Errorf("%s was deleted", w.subject))
	}
	return err
}

// pollUntil shows progress until done accepts a state, and returns that state.
func (c *client) pollUntil(ctx context.Context, w watch, done func(watchState) bool) (watchState, error) {
	c.screenMu.Lock()
	c.progress.Clear()
	c.progress = &display.Progress{Screen: c.err, OpenEnded: w.growing}
	c.screenMu.Unlock()
	began := time.Now()
	stall := stallReporter{since: began}
	var queue queueReporter
	var longReason longReasonReporter
	for {
		state, err := w.poll(ctx)
		if err == nil && w.batch != nil {
			current := *w.batch
			current.Counts = state.counts
			c.suggestReusePods(ctx, current)
		}
		if err != nil || done(state) {
			c.clearProgress()
			return state, err
		}
		c.sayWhatHolds(w, state)
		caption := ""
		if job := state.job; job != nil {
			caption = joinNonEmpty(", ", string(job.Status), reasonText(*job), reportText(job.Report))
			if c.err.IsTerminal() {
				c.sayQueueCause(*job) // beside the bar there is no room for all of the message
				longReason.update(c, *job, caption)
			}
		} else {
			queue.update(ctx, c, w, state.counts)
			stall.update(ctx, c, w, state.counts)
		}
		c.screenMu.Lock()
		c.progress.Update(time.Now(), state.counts, caption)
		c.screenMu.Unlock()

		pause := min(slowestPoll, max(quickestPoll, time.Since(began)/60))
		if !timing.Sleep(ctx, pause) {
			return state, ctx.Err()
		}
	}
}

// sayWhatHolds explains a wait that would otherwise look stuck: its start time is still to come, or its batch is open.
func (c *client) sayWhatHolds(w watch, state watchState) {
	c.sayStartTime(state.startAt)
	// A wait for a goal does not read the batch again, and goes by how it was at first.
	b := cmp.Or(state.batch, w.batch)
	if b == nil {
		return
	}
	c.sayStartTime(b.StartAt)
	if b.Open && c.saidOpen != b.Name {
		c.saidOpen = b.Name
		c.sayIsOpen(*b)
	}
	c.progress.Note = ""
	if state.batch != nil && b.Open {
		c.progress.Note = "still open"
	}
}

// A longReasonReporter says in full why one job waits, when the line of progress has no room for that.
type longReasonReporter struct {
	said   string
	saidAt time.Time
}

func (r *longReasonReporter) update(c *client, job api.JobStatus, caption string) {
	saidElsewhere := heldByQueue(job) || job.Reason == batch.ReasonScheduled
	waits := job.Status != api.StateRunning && job.Reason != "" && job.Reason != "Starting"
	// The pause keeps a message that changes with every poll from filling the screen.
	isNews := reasonText(job) != r.said && time.Since(r.saidAt) > stallAfter
	if waits && isNews && !saidElsewhere && !c.progress.HasRoomFor(caption) {
		r.said = reasonText(job)
		r.saidAt = time.Now()
		c.sayWhyJobWaits(job)
	}
}

// A stallReporter tells the user why none of a watch's jobs is running.
type stallReporter struct {
	since      time.Time // when something last ran or changed, or the cause was last looked up
	unfinished int
	lastReason string // the one that the user was last told
}

// update takes a poll's counts. After stallAfter with no change, it prints the reason of one unfinished job.
func (s *stallReporter) update(ctx context.Context, c *client, w watch, counts api.Counts) {
	if counts.Running > 0 || unfinished(counts) != s.unfinished {
		s.since = time.Now()
		s.unfinished = unfinished(counts)
	}
	if time.Since(s.since) <= stallAfter {
		return
	}
	s.since = time.Now()

	// An error is dropped here, because the next poll meets it too and reports it.
	jobs, _ := c.jobs(ctx, w.batchName, api.GetJobsParams{Phase: new("Waiting,Active"), Selector: w.selector}, 1)
	if len(jobs) == 0 {
		return
	}
	job := jobs[0]
	if heldByQueue(job) {
		c.sayQueueCause(job)
		return
	}
	saidAlready := job.Reason == s.lastReason || (job.Reason == batch.ReasonScheduled && job.StartAt.Equal(c.saidStartTime))
	if job.Reason == "" || job.Reason == "Starting" || saidAlready {
		return
	}
	s.lastReason = job.Reason
	c.sayWhyJobWaits(job)
}
