package podlog

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/logresume"
)

const (
	// A log of under shortLogBytes crosses the link in a moment. If it also ends with a line, it is taken to be whole.
	shortLogBytes = 16 << 10
	// rereadPause spaces the reads of a log that has ended before its pod is seen to.
	rereadPause = 250 * time.Millisecond

	// The pause after a failed read doubles from firstPause to longestPause.
	firstPause   = 500 * time.Millisecond
	longestPause = 2 * time.Second
	// A doomed pod's log is soon gone, and a file that stays missing would keep other logs of
	// its node waiting. Those get few tries. Any other log is tried until readTimeout.
	fewTries = 4
)

var (
	errLogGap      = errors.New("part of the log was rotated away between two reads")
	errClusterDown = errors.New("the cluster cannot be used")
)

// readLog copies a pod's whole log, since Kubernetes can limit bytes only from its start.
// It calls markOpened once it follows a running container.
//
// The API server ends its reply cleanly when it loses the node, so an end proves nothing.
// The log is read again from the same place until a read of an ended container adds nothing,
// or the container is gone. Most logs are short, and are spared that second request.
func (p *Capturer) readLog(ctx context.Context, from source, to io.Writer, markOpened func()) error {
	reader := logReader{logs: kube.PodLogs{Pods: p.Cluster.Pods()}, from: from, to: to, markOpened: markOpened}
	running := from.pod.Ended.IsZero()
	lastEndedCleanly := false
	failures := 0
	timesAbsent := 0
	pause := firstPause

	for {
		reply, err := reader.readOnce(ctx, running)
		if err == nil {
			nothingFollowed := lastEndedCleanly && reply.added == 0
			if !running && (reply.isShortAndWhole() || nothingFollowed) {
				return reader.gap
			}
			lastEndedCleanly = true
			running = running && p.containerRuns(from)
			if running && reply.added == 0 {
				p.Clock.Sleep(ctx, rereadPause)
			}
			continue
		}
		if kube.LogIsGone(err) && lastEndedCleanly {
			return reader.gap
		}

		lastEndedCleanly = lastEndedCleanly && kube.LogIsAbsent(err)
		failures++
		if kube.LogIsAbsent(err) {
			timesAbsent++
		}
		// After a clean end, the container's removal may yet show that the log is whole.
		staysMissing := timesAbsent >= fewTries && !lastEndedCleanly
		outOfTries := staysMissing || (from.doomed && failures == fewTries)
		hopeless := kube.LogIsGone(err) || apierrors.IsForbidden(err)
		if outOfTries || hopeless || ctx.Err() != nil {
			return err
		}
		if !reader.cursor.Started() && p.Cluster.Down() {
			return errClusterDown
		}
		p.Clock.Sleep(ctx, pause)
		pause = min(2*pause, longestPause)
	}
}

// containerRuns reports whether the pod is there, and its container has not been seen to end.
func (p *Capturer) containerRuns(from source) bool {
	return slices.ContainsFunc(p.Cluster.Cache.PresentOf(from.ref.Name()), func(object kube.ObjectState) bool {
		isThePod := object.Pod != nil && object.Name == from.pod.Name
		return isThePod && object.Pod.Ended.IsZero() && !object.Pod.Done
	})
}

// A logReader keeps its place in one log from one request to the next.
type logReader struct {
	logs       kube.PodLogs
	from       source
	to         io.Writer
	markOpened func()

	cursor logresume.Cursor
	gap    error // errLogGap, once part of the log has been missed
}

// readOnce sends one request for the log, and copies what is new in the reply.
func (r *logReader) readOnce(ctx context.Context, follow bool) (replySummary, error) {
	var reply replySummary
	log, err := r.logs.StampedLog(ctx, r.from.pod.Name, r.from.container, follow, nil, r.cursor.Since())
	if err != nil {
		return reply, err
	}
	defer log.Close()
	// Only a followed log is safe once it is open. A pod whose container has ended goes
	// as soon as it is deleted, so its log must be read in full before that.
	if follow {
		r.markOpened()
	}
	added, err := r.cursor.Copy(r.to, io.TeeReader(log, &reply), func() { r.gap = errLogGap })
	reply.added = added
	return reply, err
}

// A replySummary notes how long a reply was and how it ended.
type replySummary struct {
	bytes   int
	added   int64 // bytes that no earlier reply had
	midLine bool
}

func (r *replySummary) Write(text []byte) (int, error) {
	if len(text) > 0 {
		r.bytes += len(text)
		r.midLine = text[len(text)-1] != '\n'
	}
	return len(text), nil
}

func (r *replySummary) isShortAndWhole() bool {
	return r.bytes < shortLogBytes && !r.midLine
}
