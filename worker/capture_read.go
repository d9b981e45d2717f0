package worker

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/internal/logresume"
	"github.com/batchyard/batchyard/internal/timing"
)

const (
	// A log of under shortLogBytes crosses the link in a moment. If it also ends with a line, it is taken to be whole.
	shortLogBytes = 16 << 10
	// rereadPause spaces the reads of a log that has ended before its pod is seen to.
	rereadPause = 250 * time.Millisecond
)

var errLogGap = errors.New("part of the log was rotated away between two reads")

// readLog copies a pod's whole log, since Kubernetes can limit bytes only from its start.
//
// The API server ends its reply cleanly when it loses the node, so an end proves nothing.
// The log is read again from the same place until a read of an ended container adds nothing,
// or the container is gone. Most logs are short, and are spared that second request.
func (t *term) readLog(ctx context.Context, c *capture, container string, pod batch.Pod, opened func()) error {
	logs := kube.PodLogs{Pods: t.client.CoreV1().Pods(t.Namespace)}
	var cursor logresume.Cursor
	var gap error
	var failures int
	var endedCleanly bool
	running := pod.Ended.IsZero()
	pause := retryAfter / 2

	for {
		var reply replyEnd
		var added int64
		log, err := logs.StampedLog(ctx, pod.Name, container, running, nil, cursor.Since())
		if err == nil {
			if running { // else the pod goes as soon as it is deleted
				opened()
			}
			added, err = cursor.Copy(c, io.TeeReader(log, &reply), func() { gap = errLogGap })
			log.Close()
		}

		switch {
		case err == nil && !running && (reply.isShortAndWhole() || endedCleanly && added == 0):
			return gap
		case err == nil:
			endedCleanly = true
			running = running && t.containerRuns(c)
			if running && added == 0 {
				timing.Sleep(ctx, rereadPause)
			}
			continue
		case kube.LogIsGone(err) && endedCleanly:
			return gap
		}

		endedCleanly = false
		failures++
		if c.doomed && failures == doomedTries || ctx.Err() != nil || kube.LogIsGone(err) || apierrors.IsForbidden(err) {
			return err
		}
		if !cursor.Started() && t.clusterDown() {
			return errClusterDown
		}
		timing.Sleep(ctx, pause)
		pause = min(2*pause, longestPause)
	}
}

// containerRuns reports whether the captured pod is there, and its container has not been seen to end.
func (t *term) containerRuns(c *capture) bool {
	return slices.ContainsFunc(t.sightings.presentOf(c.Name()), func(seen kube.ObjectState) bool {
		return seen.Pod != nil && seen.Name == c.Pod && seen.Pod.Ended.IsZero() && !seen.Pod.Done
	})
}

// A replyEnd notes how long a reply was and how it ended.
type replyEnd struct {
	bytes   int
	midLine bool
}

func (r *replyEnd) Write(text []byte) (int, error) {
	if len(text) > 0 {
		r.bytes += len(text)
		r.midLine = text[len(text)-1] != '\n'
	}
	return len(text), nil
}

func (r *replyEnd) isShortAndWhole() bool { return r.bytes < shortLogBytes && !r.midLine }
