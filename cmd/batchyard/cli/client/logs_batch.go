package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/mattn/go-runewidth"
	"golang.org/x/sync/errgroup"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
)

// To follow a batch side by side, the command lists its jobs once and then reads its events, so that no job is
// missed, however short. One goroutine keeps the logQueue, and hands each log to one of a fixed number of printers.

const (
	// mostLogStreams is how many running jobs are followed at once. Each holds a connection to the server and to a node.
	mostLogStreams = 20
	// longestLogLabel is the longest id that labels a job's lines. A job with a longer one gets its short name.
	longestLogLabel = 24
)

var errBatchEnded = errors.New("the batch has ended")

// A batchLogs prints the logs of one batch's jobs side by side.
type batchLogs struct {
	client *client
	flags  logsFlags
	lines  display.LineMixer

	streams    atomic.Int32 // how many logs are being followed
	labelWidth int
	jobWithID  map[string]string // the first job that was seen with each id
}

// A labelledLog is a log on its way to a printer.
type labelledLog struct {
	attemptLog
	label string
}

// followBatchLogs prints the log of each job that has run or comes to run, until the batch ends.
func (c *client) followBatchLogs(ctx context.Context, batchName string, f logsFlags) error {
	b, events, err := c.batchAndEvents(ctx, batchName)
	if err != nil {
		return err
	}
	jobs, err := c.jobs(ctx, batchName, api.GetJobsParams{}, 0)
	if err != nil {
		return err
	}
	l := &batchLogs{client: c, flags: f, lines: display.LineMixer{Out: c.out}, jobWithID: map[string]string{}}
	queue := &logQueue{onlyFailed: f.failed, nextAttempt: map[string]int32{}}
	for _, job := range jobs {
		queue.addListed(job)
		l.labelWidth = max(l.labelWidth, runewidth.StringWidth(l.jobLabel(job.Name, job.JobID)))
	}
	if b.Outcome == "" && queue.isEmpty() {
		c.say("No job has a log to show yet: %s. Waiting until the batch ends.", display.Counts(b.Counts))
	}
	c.sayStartTime(b.StartAt)
	c.sayIsOpen(b)

	group, groupCtx := errgroup.WithContext(ctx)
	changes := make(chan api.JobStatus)
	readers := parallelTransfers
	if b.Outcome != "" {
		readers = 1 // there is no hurry, so the logs can keep the order of their jobs
	}
	group.Go(func() error {
		defer close(changes)
		return l.sendChanges(groupCtx, &b, events, changes)
	})
	running := l.startPrinters(groupCtx, group, mostLogStreams, true)
	ended := l.startPrinters(groupCtx, group, readers, false)
	l.dispatch(groupCtx, queue, changes, running, ended)
	close(running)
	close(ended)
	if err := group.Wait(); err != nil {
		return err
	}
	c.say("The batch has ended: %s.", display.Counts(b.Counts))
	return nil
}

// sendChanges sends each new state of a job until the batch has ended, and keeps b up to date.
func (l *batchLogs) sendChanges(ctx context.Context, b *api.BatchStatus, events *eventStream, changes chan<- api.JobStatus) error {
	if b.Outcome != "" {
		return nil
	}
	err := events.follow(ctx, l.client, func(event api.Event) error {
		*b = event.Batch
		switch {
		case event.Type == api.EventTypeBatchRemoved:
			return exitWith(ExitFailed, fmt.Errorf("%s was deleted", b.Name))
		case event.Type == api.EventTypeBatchChanged && b.Outcome != "":
			// This comes after the events of the jobs that ended the batch.
			return errBatchEnded
		case event.Type != api.EventTypeJobChanged:
			return nil
		}
		select {
		case changes <- *event.Job:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	if errors.Is(err, errBatchEnded) {
		return nil
	}
	return err
}

// dispatch hands out the queue's logs until there are no more changes and it is empty.
func (l *batchLogs) dispatch(ctx context.Context, queue *logQueue, changes <-chan api.JobStatus, running, ended chan<- labelledLog) {
	saidLimit := false
	for changes != nil || !queue.isEmpty() {
		toFollow, nextRunning := l.offer(running, queue.running)
		toRead, nextEnded := l.offer(ended, queue.ended)
		select {
		case toFollow <- nextRunning:
			queue.running = queue.running[1:]
		case toRead <- nextEnded:
			queue.ended = queue.ended[1:]
		case job, more := <-changes:
			if !more {
				changes = nil
				continue
			}
			queue.addChanged(job)
		case <-ctx.Done():
			return
		}
		if !saidLimit && len(queue.running) > 0 && l.streams.Load() == mostLogStreams {
			saidLimit = true
			l.client.say("note: %d jobs are followed at once. The others' logs come when there is room, or when they end.", mostLogStreams)
		}
	}
}

// offer gives the first of some logs, and the channel to send it on. With no logs that is nil, which a select passes over.
func (l *batchLogs) offer(printers chan<- labelledLog, logs []attemptLog) (chan<- labelledLog, labelledLog) {
	if len(logs) == 0 {
		return nil, labelledLog{}
	}
	log := logs[0]
	label := l.jobLabel(log.jobName, log.jobID)
	if log.attempt > 1 {
		label += fmt.Sprintf(" #%d", log.attempt)
	}
	l.labelWidth = max(l.labelWidth, runewidth.StringWidth(label))
	return printers, labelledLog{attemptLog: log, label: runewidth.FillRight(label, l.labelWidth)}
}

// jobLabel is the job's id if that is short and tells it from the others, and otherwise its short name.
func (l *batchLogs) jobLabel(name, id string) string {
	l.jobWithID[id] = cmp.Or(l.jobWithID[id], name)
	label := display.Safe(id)
	if id == "" || l.jobWithID[id] != name || runewidth.StringWidth(label) > longestLogLabel {
		return shortName(name)
	}
	return label
}

// startPrinters starts goroutines that print the logs which are sent to the returned channel, until it is closed.
func (l *batchLogs) startPrinters(ctx context.Context, group *errgroup.Group, printers int, follow bool) chan<- labelledLog {
	logs := make(chan labelledLog)
	for range printers {
		group.Go(func() error {
			for log := range logs {
				if err := l.print(ctx, log, follow); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return logs
}

func (l *batchLogs) print(ctx context.Context, log labelledLog, follow bool) error {
	params := api.GetJobLogsParams{Follow: optional(follow), Attempt: new(int(log.attempt)), Rank: l.flags.rank}
	if follow {
		l.streams.Add(1)
		defer l.streams.Add(-1)
		// A second connection must reach the same rank, and the server's choice changes when one fails.
		params.Rank = cmp.Or(params.Rank, new(0))
	}
	if log.begunEarlier && l.flags.tail >= 0 {
		params.Tail = &l.flags.tail
	}
	out := l.lines.Stream(log.label + " | ")
	err := l.client.copyLog(ctx, out, log.jobName, params)
	if notFound(err) {
		// The job was deleted meanwhile, or lacks the rank. That is no reason to give up on the others.
		l.client.say("%v", err)
		err = nil
	}
	return cmp.Or(err, out.Close())
}
