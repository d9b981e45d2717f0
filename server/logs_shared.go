package server

import (
	"context"
	"io"
	"net/http"
	"time"

	"golang.org/x/text/transform"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/store"
)

// The log of a run in a shared pod comes from the store alone. While the program runs,
// a reader asks for it, and the runner then sends what is new several times a second.

// askAgainAfter is well within the time for which one request keeps a runner sending.
const askAgainAfter = 2 * time.Second

// A runLog sends the log of one run.
type runLog struct {
	reply *logReply
	run   int // its place among the attempt's pods
	text  io.WriteCloser

	begun bool  // something has been sent, or found to be nothing
	sent  int64 // the offset in the log up to which it has been sent

	firstAsked time.Time // by the database's clock
	lastAsked  time.Time
	waitBegan  time.Time // for a runner that should be sending, or for a capture
}

// sendRun sends a run's log: all of it if the run has ended or the reply follows, and otherwise what there is so far.
func (l *logReply) sendRun(run int) error {
	if l.policy.config.Logs.TailBytes == 0 {
		l.notice("the log of a job in a shared pod is not kept, since logs.tailBytes is 0; it is in the log of pod %s",
			l.sources.Pods[run].Name)
		return nil
	}

	r := &runLog{reply: l, run: run, text: transform.NewWriter(l, textCleaner()), waitBegan: time.Now()}
	for {
		done, err := r.sendMore()
		if err != nil {
			return err
		}
		if done {
			return r.text.Close()
		}

		if l.follow {
			l.sendHeader()
		}
		if err := l.sleep(logPause/2, nil); err != nil {
			return err
		}
		if err := context.Cause(l.streamCtx); err != nil {
			return err
		}
		if err := l.refresh(); err != nil {
			return err
		}

		// A run that never started is taken back, and the next one gets its place.
		if run >= len(l.sources.Pods) {
			l.sentPods = l.sentPods[:run]
			return nil
		}
	}
}

// sendMore reads the store once, and reports whether the reply has all that it will get of this run.
func (r *runLog) sendMore() (done bool, err error) {
	l := r.reply
	pod := l.sources.Pods[r.run]
	if pod.Shared.Silent {
		return true, nil
	}

	running := pod.Ended.IsZero()
	if running {
		if err := r.ask(pod); err != nil {
			return false, err
		}
	}
	log, err := l.server.store.RunLog(l.ctx, l.sources.AttemptRef, r.run, pod.Shared.Runner, r.sent)
	if err != nil {
		return false, err
	}

	if running && l.follow {
		r.waitBegan = time.Now()
	}
	fresh := running && log.Sent.After(r.firstAsked)
	over := log.Final || (!running && !log.RunnerExists)
	outOfPatience := time.Since(r.waitBegan) > handoverTimeout
	if !fresh && !over && !outOfPatience {
		return false, nil
	}
	if running && outOfPatience && len(log.Text) == 0 {
		return false, refuse(http.StatusServiceUnavailable, "the runner in pod %s does not send its log just now", pod.Name)
	}

	if err := r.send(log); err != nil {
		return false, err
	}
	switch {
	case log.Whole:
	case fresh && !over:
		return !l.follow, nil
	case log.Size == 0:
		l.notice("the log of pod %s was not captured", pod.Name)
	default:
		l.notice(missingEndNotice)
	}
	return true, nil
}

// ask keeps the runner sending.
func (r *runLog) ask(pod batch.Pod) error {
	if time.Since(r.lastAsked) < askAgainAfter {
		return nil
	}
	l := r.reply
	asked, err := l.server.store.WantRunLog(l.ctx, l.sources.Job, pod.Shared.Runner)
	r.lastAsked = time.Now()
	if r.firstAsked.IsZero() {
		r.firstAsked = asked
	}
	return err
}

// send sends what the store has beyond the place that the reply has reached, and says what is missing before it.
func (r *runLog) send(log store.RunLog) error {
	l := r.reply
	text := log.Text
	missed := log.Size-int64(len(text)) > r.sent

	if !r.begun {
		var all bool
		text, all = lastLines(text, l.tailLines)
		missed = missed && all
	}
	if missed {
		text = fromLineStart(text)
		if r.begun {
			l.notice(gapNotice)
		} else {
			l.notice("the log is cut: only its last %d bytes were kept", len(text))
		}
	}

	r.begun = true
	r.sent = max(r.sent, log.Size)
	_, err := r.text.Write(text)
	return err
}
