//go:build unix

package runner

import (
	"context"
	"errors"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// A watch keeps a request open while a job runs, to hear of a stop and to send the log to those who follow it.
type watch struct {
	client   *client
	request  protocol.Watch
	tail     *tail
	interval time.Duration

	// Each of these receives once at most.
	stop    chan struct{}
	refused chan error
}

// startWatch opens the watch after a moment, which spares a short job its cost. It lasts until end is called.
func startWatch(r *runner, number int64, tail *tail) (w *watch, end func()) {
	w = &watch{
		client:   r.client,
		request:  protocol.Watch{Process: r.name, Number: number},
		tail:     tail,
		interval: r.settings.timing.LogInterval,
		stop:     make(chan struct{}, 1),
		refused:  make(chan error, 1),
	}
	ctx, cancel := context.WithCancel(context.Background())
	timer := time.AfterFunc(r.settings.timing.WatchAfter, func() { w.run(ctx) })
	return w, func() {
		timer.Stop()
		cancel()
	}
}

// run returns when ctx ends or the server refuses the watch.
func (w *watch) run(ctx context.Context) {
	for {
		nextTurn := time.After(w.interval)
		reply, err := w.client.watch(ctx, w.request)
		if errors.Is(err, errRefused) {
			w.refused <- err
		}
		if err != nil {
			return
		}

		sentLog := w.request.Log != nil
		if sentLog {
			w.tail.confirm(*w.request.Log)
		}
		if reply.Stop && !w.request.Stopping {
			w.request.Stopping = true
			w.stop <- struct{}{}
		}

		// Someone who has just begun to follow the log gets it at once. Any other request waits its
		// turn, so that a server that answers at once, as one that is shutting down does, is not flooded.
		newFollower := reply.SendLog && !sentLog
		if !newFollower {
			w.awaitTurn(ctx, nextTurn, reply.SendLog)
		}
		w.request.Log = nil
		if reply.SendLog {
			piece := w.tail.unconfirmed()
			w.request.Log = &piece
		}
	}
}

// awaitTurn ends early if a log that is being followed is about to lose output.
func (w *watch) awaitTurn(ctx context.Context, nextTurn <-chan time.Time, sendingLog bool) {
	for !sendingLog || !w.tail.isHalfFull() {
		select {
		case <-w.tail.filling:
		case <-nextTurn:
			return
		case <-ctx.Done():
			return
		}
	}
}
