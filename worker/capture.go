package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/batchyard/batchyard/internal/batch"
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

// captures copies the ends of pods' logs to the store. Each pod's is captured once:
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

// endedLogsKept is logsKept for a live attempt. It leaves out any second pod whose program still runs.
func (t *term) endedLogsKept(ctx context.Context, d decision) bool {
	attempt := *d.job.Current
	attempt.Pods = slices.DeleteFunc(slices.Clone(attempt.Pods), func(pod batch.Pod) bool { return pod.Ended.IsZero() })
	return t.logsKept(ctx, d.ref, &attempt)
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
