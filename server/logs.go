package server

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/store"
)

const (
	logType = "text/plain; charset=utf-8"
	// logRest spaces a reader's looks at the store, and logPoll makes them independent of events.
	logRest = 200 * time.Millisecond
	logPoll = 2 * time.Second
	// handoverTimeout is how long a log may be neither in the cluster nor in the store.
	handoverTimeout = 5 * time.Second
	openTimeout     = 10 * time.Second
)

// A logReply sends one attempt's log, a pod at a time.
type logReply struct {
	*call
	until   context.Context
	changed <-chan struct{} // the job's batch has changed
	follow  bool
	lines   *int64
	sources store.LogSources
	sent    []string // pods
	midLine bool
}

// GetJobLogs sends an attempt's log. A reply that cannot be finished is cut off.
func (s *Server) GetJobLogs(_ http.ResponseWriter, r *http.Request, jobName string, params api.GetJobLogsParams) {
	l := &logReply{call: callOf(r), follow: orElse(params.Follow, false)}
	var p parser
	if params.Tail != nil {
		if l.lines = new(int64(*params.Tail)); *l.lines < 0 {
			p.refuse("tail", "must be 0 or more, not %d", *l.lines)
		}
	}
	if orElse(params.Attempt, 1) < 1 {
		p.refuse("attempt", "must be 1 or more, not %d", *params.Attempt)
	}
	err := p.err()
	if err == nil {
		l.sources, err = s.store.LogSources(l.ctx, l.component.Name, jobName, orElse(params.Attempt, 0), l.follow)
	}
	if err == nil {
		var stop func()
		l.until, stop = l.untilDrain()
		defer stop()
		err = l.sendPods()
	}
	if err != nil && (l.status == 0 || !notFound(err)) { // a job that is deleted meanwhile has no more to say
		l.fail(err)
	} else if l.status == 0 {
		l.send(http.StatusOK, logType, nil)
	}
}

func (l *logReply) sendPods() error {
	batchName, _, _ := batch.ParseJobName(l.sources.JobName)
	changed, stop := l.server.store.Watch(l.component.Name, batchName)
	defer stop()
	l.changed = changed
	unsent := func(pod batch.Pod) bool { return !pod.Started.IsZero() && !slices.Contains(l.sent, pod.Name) }
	for {
		if i := slices.IndexFunc(l.sources.Pods, unsent); i >= 0 {
			if err := l.sendPod(l.sources.Pods[i]); err != nil {
				return err
			}
			continue
		}
		if !l.follow || l.sources.Ended {
			return nil
		}
		l.lines = nil // all that later pods write is new
		_, _ = l.Write(nil)
		if err := l.awaitChange(); err != nil {
			return err
		}
		if err := l.refresh(); err != nil {
			return err
		}
	}
}

func (l *logReply) awaitChange() error {
	return cmp.Or(l.sleep(logRest, nil), l.sleep(logPoll, l.changed), context.Cause(l.until))
}

func (l *logReply) refresh() error {
	sources, err := l.server.store.LogSources(l.ctx, l.component.Name, l.sources.JobName, int(l.sources.Number), false)
	if err == nil {
		l.sources = sources
	}
	return err
}

// sendPod prefers the cluster, which has more than the tail, unless the store has all of the log.
func (l *logReply) sendPod(pod batch.Pod) error {
	l.sent = append(l.sent, pod.Name)
	if len(l.sent) > 1 {
		l.notice("retried in pod %s", pod.Name)
	}
	live := l.newLiveLog(pod.Name)
	for {
		tail, err := l.server.store.LogTail(l.ctx, l.sources.AttemptRef, pod.Name)
		if err != nil {
			return err
		}
		inCluster := !pod.Gone && !l.sources.Released && (!tail.Whole || tail.Cut)
		var liveErr error
		if inCluster {
			var complete bool
			complete, liveErr = live.sendMore(!pod.Ended.IsZero() || l.sources.Ended)
			if complete {
				return live.text.Close()
			}
		}
		if err := context.Cause(l.until); err != nil {
			return err
		}

		switch {
		case !inCluster || liveErr != nil:
			var done bool
			done, err = l.handOver(live, tail, liveErr)
			if done {
				return err
			}
			err = l.sleep(logRest, nil)
		case live.idleReads > 1:
			// Most likely the container has ended, and the store is about to say so.
			err = l.awaitChange()
		case live.reads > mostReads:
			// A node that ends every read early must not be asked in a tight loop.
			err = l.sleep(logRest, nil)
		}
		if err != nil {
			return err
		}
		if err := l.refresh(); err != nil {
			return err
		}
		if i := slices.IndexFunc(l.sources.Pods, func(now batch.Pod) bool { return now.Name == pod.Name }); i >= 0 {
			pod = l.sources.Pods[i]
		}
	}
}

// handOver deals with a log that the cluster does not give. It sends the stored
// tail or gives up, unless there is still time for either source to have more.
func (l *logReply) handOver(live *liveLog, tail store.LogTail, liveErr error) (done bool, err error) {
	if live.begun() && kube.LogIsGone(liveErr) {
		liveErr = nil
	}
	storeIsFinal := tail.Final || l.sources.Released || liveErr == nil && l.policy.config.Logs.TailBytes == 0
	late := time.Since(live.lastContact) > handoverTimeout
	switch {
	case !storeIsFinal && !late:
		return false, nil
	case !storeIsFinal && liveErr != nil && (live.begun() || len(tail.Text) == 0):
		return true, refuse(http.StatusServiceUnavailable, "the log of pod %s cannot be read just now: %.500v", live.pod, liveErr)
	case live.begun():
		return true, live.finishFromStore(tail)
	default:
		return true, l.sendStored(live.pod, tail, live.lines)
	}
}

func (l *logReply) sendStored(pod string, tail store.LogTail, lines *int64) error {
	text, all := lastLines(tail.Text, lines)
	if all && tail.Cut {
		text = fromLineStart(text)
		l.notice("the log is cut: only its last %d bytes were kept", len(text))
	}
	if _, err := io.Copy(l, transform.NewReader(bytes.NewReader(text), cleaner())); err != nil {
		return err
	}
	switch {
	case tail.Whole:
	case len(tail.Text) == 0:
		l.notice("the log of pod %s was not captured", pod)
	default:
		l.notice("the log is cut: its end may be missing")
	}
	return nil
}

// cleaner replaces NUL and, as runes.Map always does, bytes that are not UTF-8.
func cleaner() transform.Transformer {
	return runes.Map(func(r rune) rune { return cmp.Or(r, utf8.RuneError) })
}

// lastLines gives the last n lines, and reports whether that is all of the text.
func lastLines(text []byte, n *int64) (_ []byte, all bool) {
	if n == nil {
		return text, true
	}
	start := len(text)
	for left := *n; left > 0 && start > 0; left-- {
		start = bytes.LastIndexByte(text[:start-1], '\n') + 1
	}
	return text[start:], start == 0
}

// fromLineStart drops the rest of the line that a cut fell in or, if that is much, of the character.
func fromLineStart(text []byte) []byte {
	const longestDropped = 1 << 10
	if i := bytes.IndexByte(text[:min(len(text)/2, longestDropped)], '\n'); i >= 0 {
		return text[i+1:]
	}
	for i := 1; i < utf8.UTFMax && len(text) > 0 && !utf8.RuneStart(text[0]); i++ {
		text = text[1:]
	}
	return text
}

// notice writes a line of our own.
func (l *logReply) notice(format string, args ...any) {
	format = "[batchyard: " + format + "]\n"
	if l.midLine {
		format = "\n" + format
	}
	_, _ = fmt.Fprintf(l, format, args...) // a client that has left shows in the request's context
}

// Write begins the reply, even with no text.
func (l *logReply) Write(text []byte) (int, error) {
	if l.status == 0 {
		l.beginStream(logType)
	}
	if len(text) > 0 {
		l.midLine = text[len(text)-1] != '\n'
	}
	n, err := l.call.Write(text)
	if l.follow {
		l.Flush()
	}
	return n, err
}
