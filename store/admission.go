package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/batchyard/batchyard/internal/slots"
)

// All requests share a few connections, and one that finds none within beginTimeout gets a 503. So a request
// that would keep its connection for long waits in this process first, where waiting costs others nothing:
//
//   - Slow work waits for a slot of its kind. A component may hold only some of a kind's slots, so components
//     take turns. All kinds together get half of the pool, and the rest is left to everything else.
//   - Requests that change the same batch wait for each other, as they would for its row lock.
//
// A request that needs both takes them in that order. So a stop never waits behind a scale-up that is itself
// still waiting for a slot, and no two requests can deadlock.
//
// Work is counted in rows that are written or scanned. A row takes about 20 µs.
const (
	// maxLightWork is the most work that needs no slot. It is enough for a single job with the largest payload.
	maxLightWork = 250
	// maxModestWork divides the writes that take a fraction of a second from those that may take several.
	// Each has its own slots, so that a few thousand jobs do not wait for 100,000.
	maxModestWork = 20_000
	// bytesPerRow is how much of a payload or a setting counts as the work of one row.
	bytesPerRow = 4 << 10

	// defaultAdmissionTimeout is long enough for twenty submits of the largest size to go one after another.
	defaultAdmissionTimeout = time.Minute
)

// admission holds the lines in which requests wait before they take a connection.
type admission struct {
	timeout time.Duration
	waiting atomic.Int32 // how many requests are in any of the lines

	modestWrites workKind
	largeWrites  workKind
	sweeps       workKind // apart from the writes, so that stopping everything does not wait for submits
	longReads    workKind
	transfers    workKind            // the chunks of large files
	slowWork     *semaphore.Weighted // bounds the five kinds together

	changes    *slots.Keyed[batchRef] // requests that lock a batch to change it
	dependants *slots.Keyed[batchRef] // submits that lock a batch to run `after` it
}

// A workKind is the slots for one kind of slow work, by component.
type workKind struct {
	slots *slots.Shared[string]
	name  string // for the refusal of a request that has waited too long
}

// A batchRef includes the component, so that a caller cannot stand in the line of a batch that it may not see.
type batchRef struct{ component, name string }

// newAdmission shares out a pool of connections. Of ten, each kind of write gets two and long reads and transfers get three each.
func newAdmission(connections int, timeout time.Duration) *admission {
	writes := max(1, connections/5)
	reads := max(1, connections*3/10)
	// If there is more than one slot for reads, one is kept for other components.
	readsPerComponent := max(1, reads-1)
	return &admission{
		timeout:      timeout,
		modestWrites: workKind{slots.NewShared[string](1, writes), "submits, copies, scale-ups and restarts of many jobs"},
		largeWrites:  workKind{slots.NewShared[string](1, writes), "very large submits, copies, scale-ups and restarts"},
		sweeps:       workKind{slots.NewShared[string](1, writes), "requests on all of a component's jobs, batches or webhooks"},
		longReads:    workKind{slots.NewShared[string](readsPerComponent, reads), "long reads"},
		transfers:    workKind{slots.NewShared[string](readsPerComponent, reads), "transfers of files"},
		slowWork:     semaphore.NewWeighted(int64(max(1, connections/2))),
		changes:      slots.NewKeyed[batchRef](1),
		dependants:   slots.NewKeyed[batchRef](1),
	}
}

// admitWrite waits until a component may do some work, which must be more than maxLightWork.
func (a *admission) admitWrite(ctx context.Context, component string, work int) (release func(), err error) {
	if work <= maxModestWork {
		return a.admit(ctx, a.modestWrites, component)
	}
	return a.admit(ctx, a.largeWrites, component)
}

// admitTransfer waits until a component may write or read one chunk of a large file.
func (a *admission) admitTransfer(ctx context.Context, component string) (release func(), err error) {
	return a.admit(ctx, a.transfers, component)
}

// AdmitSweep waits until a component may run a request that goes through all of its
// batches or webhooks in steps. Call release when the request has ended.
func (s *Store) AdmitSweep(ctx context.Context, component string) (release func(), err error) {
	return s.admission.admit(ctx, s.admission.sweeps, component)
}

// admit waits for one of a kind's slots, and then for room in the half of the pool that all kinds share.
func (a *admission) admit(ctx context.Context, kind workKind, component string) (release func(), err error) {
	return a.wait(ctx, "other "+kind.name, func(ctx context.Context) (func(), error) {
		releaseKind, err := kind.slots.Acquire(ctx, component)
		if err != nil {
			return nil, err
		}
		if err := a.slowWork.Acquire(ctx, 1); err != nil {
			releaseKind()
			return nil, err
		}
		return func() {
			a.slowWork.Release(1)
			releaseKind()
		}, nil
	})
}

// admitChange waits until no other request of this replica is changing the batch.
func (a *admission) admitChange(ctx context.Context, component, batchName string) (release func(), err error) {
	ref := batchRef{component: component, name: strings.ToLower(batchName)}
	ahead := fmt.Sprintf("other changes to batch %.100s", ref.name)
	return a.wait(ctx, ahead, func(ctx context.Context) (func(), error) {
		return a.changes.Acquire(ctx, ref)
	})
}

// admitDependant waits until no other light submit of this replica names any of the same upstream batches.
// These submits have lines of their own. In those of admitChange, one that
// waited for its second upstream batch would hold up a stop of its first.
func (a *admission) admitDependant(ctx context.Context, component string, upstream []string) (release func(), err error) {
	return a.wait(ctx, "other submits that run after the same batches", func(ctx context.Context) (func(), error) {
		var releases []func()
		releaseAll := func() {
			for _, release := range releases {
				release()
			}
		}
		// They are taken in order, so that two submits cannot deadlock.
		for _, name := range slices.Sorted(slices.Values(upstream)) {
			release, err := a.dependants.Acquire(ctx, batchRef{component: component, name: name})
			if err != nil {
				releaseAll()
				return nil, err
			}
			releases = append(releases, release)
		}
		return releaseAll, nil
	})
}

// wait runs acquire, and refuses the request if that takes too long. ahead says what the request is waiting behind.
func (a *admission) wait(
	ctx context.Context, ahead string, acquire func(context.Context) (func(), error),
) (release func(), err error) {
	a.waiting.Add(1)
	defer a.waiting.Add(-1)
	limited, cancel := context.WithTimeout(ctx, a.timeout)
	defer cancel()
	release, err = acquire(limited)
	if err != nil && ctx.Err() == nil {
		return nil, refuse(Busy, "the request waited %g seconds behind %s, and changed nothing; send it again later",
			a.timeout.Seconds(), ahead)
	}
	return release, err
}

type longReadKey struct{}

// AsLongRead marks the reads that are made with a context as steps of a component's long read. Each then waits
// for a slot, and gives it back at the end of its transaction. So long reads take turns step by step, and one
// whose client is slow holds nothing meanwhile.
func AsLongRead(ctx context.Context, component string) context.Context {
	return context.WithValue(ctx, longReadKey{}, component)
}

// admitRead waits for a slot if the context is that of a long read.
func (a *admission) admitRead(ctx context.Context) (release func(), err error) {
	component, isLong := ctx.Value(longReadKey{}).(string)
	if !isLong {
		return func() {}, nil
	}
	return a.admit(ctx, a.longReads, component)
}
