package cluster

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/worker/loop"
)

const (
	// maxListGroup is how many callers share one LIST. A selector with that many
	// names keeps the URL under 8 KB, which is all that some proxies accept.
	maxListGroup = 100
	// pauseAfterSharedList lets the next group grow. A LIST that was shared is a sign that more callers are coming.
	pauseAfterSharedList = 50 * time.Millisecond
	// longestGathering keeps a LIST that hangs from holding up those behind it.
	longestGathering = time.Second
	// concurrentSingleLists bounds the retries of a group that failed.
	concurrentSingleLists = 8
)

// A listFunc sends one LIST, and sorts the objects that it finds by key.
type listFunc[Object any] func(ctx context.Context, keys []string) (map[string][]Object, error)

// A sharedList lets callers that come at about the same time share one LIST.
//
// The API server scans the whole namespace for a LIST, however few objects it selects. One LIST
// for each of N attempts would therefore cost N² in all. So while one is in flight, the callers
// that come gather for the next. A lone caller's is sent at once.
//
// Nobody joins a LIST that has been sent: it may show the cluster as it was before their call.
type sharedList[Object any] struct {
	list    listFunc[Object]
	clock   timing.Clock
	loops   *loop.Supervisor
	singles *semaphore.Weighted

	mu        sync.Mutex
	gathering *listGroup[Object] // nil if no group is open to callers
	lastOver  <-chan struct{}    // the newest group's over
}

// A listGroup is the callers of one LIST.
type listGroup[Object any] struct {
	// The sharedList's mutex guards these two. The keys no longer change once the LIST is sent.
	keys    []string
	waiting int

	cancel   context.CancelFunc
	full     chan struct{}
	answered chan struct{} // closed once found and err are set
	over     chan struct{} // closed when the next group may go
	found    map[string][]Object
	err      error
}

func newSharedList[Object any](clock timing.Clock, loops *loop.Supervisor, list listFunc[Object]) *sharedList[Object] {
	nothingInFlight := make(chan struct{})
	close(nothingInFlight)
	return &sharedList[Object]{
		list:     list,
		clock:    clock,
		loops:    loops,
		singles:  semaphore.NewWeighted(concurrentSingleLists),
		lastOver: nothingInFlight,
	}
}

// read gives the key's objects, from a LIST that began after the call. The caller must not change them.
func (s *sharedList[Object]) read(ctx context.Context, key string) ([]Object, error) {
	group := s.join(ctx, key)
	defer s.leave(group)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-group.answered:
	}
	if len(group.keys) > 1 && mayBeDueToOneKey(group.err) {
		return s.readSingly(ctx, key)
	}
	return group.found[key], group.err
}

func (s *sharedList[Object]) readSingly(ctx context.Context, key string) ([]Object, error) {
	if err := s.singles.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.singles.Release(1)
	found, err := s.list(ctx, []string{key})
	return found[key], err
}

// join adds the key to the group that is gathering, or to a new one.
func (s *sharedList[Object]) join(ctx context.Context, key string) *listGroup[Object] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gathering == nil {
		s.gathering = s.startGroup(ctx)
	}
	group := s.gathering
	group.keys = append(group.keys, key)
	group.waiting++
	if len(group.keys) == maxListGroup {
		s.gathering = nil
		close(group.full)
	}
	return group
}

// leave breaks the group's LIST off once nobody waits for it.
func (s *sharedList[Object]) leave(group *listGroup[Object]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	group.waiting--
	if group.waiting == 0 {
		s.stopGathering(group)
		group.cancel()
	}
}

// startGroup needs the mutex to be held.
func (s *sharedList[Object]) startGroup(ctx context.Context) *listGroup[Object] {
	// The first caller may give up while the others still wait.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	group := &listGroup[Object]{
		cancel:   cancel,
		full:     make(chan struct{}),
		answered: make(chan struct{}),
		over:     make(chan struct{}),
	}
	previousOver := s.lastOver
	s.lastOver = group.over
	s.loops.Go(func() { s.send(ctx, group, previousOver) })
	return group
}

// stopGathering needs the mutex to be held.
func (s *sharedList[Object]) stopGathering(group *listGroup[Object]) {
	if s.gathering == group {
		s.gathering = nil
	}
}

// send waits for the group's turn, and then sends its LIST.
func (s *sharedList[Object]) send(ctx context.Context, group *listGroup[Object], previousOver <-chan struct{}) {
	defer close(group.over)
	select {
	case <-previousOver:
	case <-group.full:
	case <-s.clock.After(longestGathering):
	case <-ctx.Done():
	}
	s.mu.Lock()
	s.stopGathering(group)
	s.mu.Unlock()

	group.found, group.err = s.list(ctx, group.keys)
	close(group.answered)
	if len(group.keys) > 1 {
		<-s.clock.After(pauseAfterSharedList)
	}
}

// mayBeDueToOneKey reports whether a LIST that failed might succeed for some of its keys alone.
// An outage, a time-out or throttling would meet each of them again, and more requests make it worse.
func mayBeDueToOneKey(err error) bool {
	answer, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return false
	}
	switch answer.Status().Code {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return true // a key that no selector may hold
	case http.StatusRequestURITooLong, http.StatusRequestHeaderFieldsTooLarge:
		return true // a proxy with a low limit
	case http.StatusInternalServerError:
		return true // an object that cannot be served
	default:
		return false
	}
}
