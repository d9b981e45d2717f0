package client

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/internal/timing"
)

const (
	// parallelTransfers hides the wait for each small file's reply, and leaves the server room for other callers.
	parallelTransfers = 4
	redrawInterval    = 200 * time.Millisecond
)

// A meter counts what a group of transfers has done.
type meter struct {
	verb       string
	totalBytes int64
	bytes      atomic.Int64
}

// forEach calls do for a few items at once, and shows the meter on a terminal. It stops at the first error.
func forEach[T any](ctx context.Context, c *client, m *meter, items []T, do func(context.Context, T) error) error {
	var finished atomic.Int64
	drawing, stopDrawing := context.WithCancel(ctx)
	var drawer sync.WaitGroup
	drawer.Go(func() {
		began := time.Now()
		for timing.Sleep(drawing, redrawInterval) {
			c.showTransfer(display.Transfer{
				Verb:       m.verb,
				Files:      int(finished.Load()),
				TotalFiles: len(items),
				Bytes:      m.bytes.Load(),
				TotalBytes: m.totalBytes,
				Elapsed:    time.Since(began),
			})
		}
	})

	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelTransfers)
	for _, item := range items {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error {
			defer finished.Add(1)
			return do(groupCtx, item)
		})
	}
	err := group.Wait()
	stopDrawing()
	drawer.Wait()
	c.progress.Clear()
	if err != nil {
		return err
	}
	return ctx.Err()
}

func (c *client) showTransfer(t display.Transfer) {
	c.screenMu.Lock()
	defer c.screenMu.Unlock()
	c.progress.ShowTransfer(t)
}

// errStalled ends a try that is silent for as long as any reply may take. One that moves has no time limit.
var errStalled = fmt.Errorf("nothing has moved for %s", replyTimeout)

// A transfer follows one file's bytes over all the tries that they take.
type transfer struct {
	meter *meter

	mu       sync.Mutex // the HTTP client reads an upload in a goroutine of its own
	try      *transferTry
	position int64 // what this transfer has added to the meter
	furthest int64
	credited int64 // furthest, when advanced was last called
}

// A transferTry is one request of a transfer.
type transferTry struct {
	transfer *transfer
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
}

// begin starts a try, whose context ends if it stalls. Call end after the last one.
func (t *transfer) begin(ctx context.Context) context.Context {
	t.end()
	ctx, cancel := context.WithCancelCause(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.try = &transferTry{transfer: t, cancel: cancel, watchdog: time.AfterFunc(replyTimeout, func() { cancel(errStalled) })}
	return ctx
}

func (t *transfer) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.try != nil {
		t.try.watchdog.Stop()
		t.try.cancel(nil)
		t.try = nil
	}
}

// follow counts what the current try reads of a stream, which begins at an offset in the file.
func (t *transfer) follow(stream io.Reader, offset int64) io.Reader {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.moveTo(offset)
	return io.TeeReader(stream, t.try)
}

// Write counts bytes that have moved, unless a later try has begun.
func (try *transferTry) Write(moved []byte) (int, error) {
	t := try.transfer
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.try == try {
		try.watchdog.Reset(replyTimeout)
		t.moveTo(t.position + int64(len(moved)))
	}
	return len(moved), nil
}

func (t *transfer) moveTo(position int64) {
	t.meter.bytes.Add(position - t.position)
	t.position = position
	t.furthest = max(t.furthest, position)
}

// advanced reports whether the transfer has come further than ever since this was last called.
func (t *transfer) advanced() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	further := t.furthest > t.credited
	t.credited = t.furthest
	return further
}
