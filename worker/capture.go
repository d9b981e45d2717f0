package worker

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
	"github.com/batchyard/batchyard/store"
)

const (
	// stopMoment is the longest that a stop waits for its pods' logs to open.
	stopMoment = 2 * time.Second
	// readTimeout bounds the reading of one finished pod's log, and turnTimeout the wait for its turn.
	readTimeout = 15 * time.Second
	turnTimeout = 2 * time.Minute
	// A doomed pod's log is soon gone, so it gets few tries. Another is tried until readTimeout.
	doomedTries  = 4
	longestPause = 2 * time.Second
	// One node that does not answer cannot take all the turns.
	concurrentReads = 32
	readsPerNode    = 8
)

var errClusterDown = errors.New("the cluster cannot be used")

// captures copies the ends of pods' logs to the store. Each pod's is read once:
// when its attempt has ended, or else followed from before its deletion, since
// a deleted pod's log goes as soon as its program exits.
type captures struct {
	saveDue signal
	turns   *semaphore.Weighted

	mu        sync.Mutex
	byAttempt map[store.AttemptRef]map[string]*capture
	unsaved   map[*capture]bool
	bytes     int // in unsaved
	nodes     map[string]*nodeTurns
}

type nodeTurns struct {
	*semaphore.Weighted
	users int
}

type capture struct {
	store.LogPiece // what is not saved yet
	of             *captures
	limit          int
	began          time.Time
	opened         chan struct{} // closed once deleting the pod can lose nothing more
	cancel         context.CancelFunc
	doomed         bool
	timed, saved   bool
}

func newCaptures() *captures {
	return &captures{
		saveDue: newSignal(), turns: semaphore.NewWeighted(concurrentReads),
		byAttempt: map[store.AttemptRef]map[string]*capture{}, unsaved: map[*capture]bool{}, nodes: map[string]*nodeTurns{},
	}
}

func ran(pod batch.Pod) bool { return !pod.Started.IsZero() }

// captureDoomed follows the logs of pods that are being deleted, by us or by anyone.
func (t *term) captureDoomed(ctx context.Context, d decision) (started []*capture) {
	if d.job == nil || !d.job.Live() || d.job.Removed || d.batch.Removed {
		return nil
	}
	stopping := d.Action == batch.ActionDeleteJob || d.Action == batch.ActionDeletePods
	for _, pod := range d.job.Current.Pods {
		unhindered := pod.Cause.Reason == "" || pod.Cause.Reason == batch.ReasonStarting
		mayRun := stopping && pod.Node != "" && unhindered // it may have started unseen
		if !pod.Gone && (mayRun || ran(pod) && (stopping || !pod.DeleteBy.IsZero())) {
			if c := t.capture(ctx, d.ref, d.job.Component, pod, true); c != nil {
				started = append(started, c)
			}
		}
	}
	return started
}

func awaitOpened(ctx context.Context, captures []*capture) {
	for _, c := range captures {
		select {
		case <-ctx.Done():
		case <-c.opened:
		case <-time.After(time.Until(c.began.Add(stopMoment))):
		}
	}
}

// logsKept captures what is left of the logs of an attempt whose programs have ended, and reports whether
// that is over. If it is not, the attempt is queued for release again when it is.
func (t *term) logsKept(ctx context.Context, ref store.AttemptRef, attempt *batch.Attempt) bool {
	for _, pod := range attempt.Pods {
		if ran(pod) && !pod.Gone {
			t.capture(ctx, ref, attempt.Component, pod, false)
		}
	}
	t.captures.mu.Lock()
	defer t.captures.mu.Unlock()
	kept := true
	for _, c := range t.captures.byAttempt[ref] {
		if kept = kept && c.saved; !c.timed && !c.saved { // a lost node never ends its stream
			c.timed = true
			time.AfterFunc(readTimeout, c.cancel)
		}
	}
	return kept
}

func (cs *captures) forget(ref store.AttemptRef) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	delete(cs.byAttempt, ref)
}

// capture starts reading a pod's log, unless that has been done. It returns nil if no logs are stored.
func (t *term) capture(ctx context.Context, ref store.AttemptRef, container string, pod batch.Pod, doomed bool) *capture {
	cs, limit := t.captures, t.Config().Logs.TailBytes
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if known := cs.byAttempt[ref][pod.Name]; known != nil || limit == 0 {
		return known
	}
	ctx, cancel := context.WithCancel(ctx)
	c := &capture{
		LogPiece: store.LogPiece{AttemptRef: ref, Pod: pod.Name}, of: cs, limit: limit,
		began: time.Now(), opened: make(chan struct{}), cancel: cancel, doomed: doomed, timed: !doomed,
	}
	if cs.byAttempt[ref] == nil {
		cs.byAttempt[ref] = map[string]*capture{}
	}
	cs.byAttempt[ref][pod.Name] = c
	t.loops.Go(func() {
		defer cancel()
		opened := sync.OnceFunc(func() { close(c.opened) })
		defer opened()
		var err error
		if doomed {
			cs.awaitRoom(ctx, stopMoment/2)
			err = t.readLog(ctx, c, container, pod, opened)
		} else {
			err = cs.inTurn(ctx, pod.Node, func(ctx context.Context) error { return t.readLog(ctx, c, container, pod, opened) })
		}
		t.endCapture(c, pod, err)
	})
	return c
}

func (cs *captures) inTurn(ctx context.Context, name string, read func(context.Context) error) error {
	cs.mu.Lock()
	node := cs.nodes[name]
	if node == nil {
		node = &nodeTurns{Weighted: semaphore.NewWeighted(readsPerNode)}
		cs.nodes[name] = node
	}
	node.users++
	cs.mu.Unlock()
	defer func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		if node.users--; node.users == 0 {
			delete(cs.nodes, name)
		}
	}()

	waiting, stopWaiting := context.WithTimeout(ctx, turnTimeout)
	defer stopWaiting()
	for _, turns := range []*semaphore.Weighted{node.Weighted, cs.turns} {
		if err := turns.Acquire(waiting, 1); err != nil {
			return err
		}
		defer turns.Release(1)
	}
	cs.awaitRoom(ctx, turnTimeout)
	reading, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return read(reading)
}

// readLog asks for the whole log: Kubernetes can limit bytes only from its start, and a place in it lets a second try go on.
func (t *term) readLog(ctx context.Context, c *capture, container string, pod batch.Pod, opened func()) error {
	var read int64
	for try, pause := 1, retryAfter/2; ; try, pause = try+1, min(2*pause, longestPause) {
		log, err := kube.PodLogs{Pods: t.client.CoreV1().Pods(t.Namespace)}.PodLog(ctx, pod.Name, container, pod.Ended.IsZero(), nil)
		if err == nil {
			if pod.Ended.IsZero() { // else the pod goes as soon as it is deleted
				opened()
			}
			if _, err = io.CopyN(io.Discard, log, read); err == nil {
				var n int64
				n, err = io.CopyBuffer(c, log, make([]byte, 4<<10))
				read += n
			}
			log.Close()
		}
		if err == nil || c.doomed && try == doomedTries || ctx.Err() != nil || apierrors.IsNotFound(err) || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) {
			return err
		}
		if read == 0 && t.clusterDown() {
			return errClusterDown
		}
		sleep(ctx, pause)
	}
}

func (t *term) endCapture(c *capture, pod batch.Pod, err error) {
	cs := t.captures
	cs.mu.Lock()
	defer cs.mu.Unlock()
	// The pod may yet start, or the cluster come back.
	tooEarly := !ran(pod) || errors.Is(err, errClusterDown) || t.clusterDown()
	if err != nil && tooEarly && c.Offset+int64(len(c.Text)) == 0 {
		delete(cs.byAttempt[c.AttemptRef], c.Pod)
		t.releasing.Add(c.AttemptRef)
		return
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		t.Logger.Warn("could not capture a log", "job", c.JobName, "attempt", c.Number, "pod", c.Pod, "error", err)
	}
	t.Metrics.LogCaptured(err == nil)
	c.Final, c.Whole, cs.unsaved[c] = true, err == nil, true
	cs.saveDue.raise()
}
