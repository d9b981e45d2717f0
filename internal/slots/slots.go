// Package slots bounds how many tasks run at once for each key, such as a component or a node.
//
// Waiters are served in the order in which they came. So a task that takes a slot of its own key
// first, and a shared one after that, takes turns with the other keys: however many tasks one key
// has, only those that hold its slots stand in the shared line.
package slots

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Keyed gives each key the same number of slots.
type Keyed[Key comparable] struct {
	perKey int64

	mu    sync.Mutex
	byKey map[Key]*keySlots // only keys that have users, since keys come and go
}

type keySlots struct {
	free  *semaphore.Weighted
	users int // tasks that hold a slot or wait for one
}

// NewKeyed makes slots of which each key has perKey.
func NewKeyed[Key comparable](perKey int) *Keyed[Key] {
	return &Keyed[Key]{perKey: int64(perKey), byKey: map[Key]*keySlots{}}
}

// Acquire waits for one of the key's slots, or until ctx ends. Call release when the task is over.
func (k *Keyed[Key]) Acquire(ctx context.Context, key Key) (release func(), err error) {
	own := k.join(key)
	if err := own.free.Acquire(ctx, 1); err != nil {
		k.leave(key)
		return nil, err
	}
	return func() {
		own.free.Release(1)
		k.leave(key)
	}, nil
}

func (k *Keyed[Key]) join(key Key) *keySlots {
	k.mu.Lock()
	defer k.mu.Unlock()
	own := k.byKey[key]
	if own == nil {
		own = &keySlots{free: semaphore.NewWeighted(k.perKey)}
		k.byKey[key] = own
	}
	own.users++
	return own
}

func (k *Keyed[Key]) leave(key Key) {
	k.mu.Lock()
	defer k.mu.Unlock()
	own := k.byKey[key]
	own.users--
	if own.users == 0 {
		delete(k.byKey, key)
	}
}

// Shared bounds the tasks of each key, and those of all keys together.
type Shared[Key comparable] struct {
	keyed *Keyed[Key]
	total *semaphore.Weighted
}

// NewShared makes total slots, of which one key may hold perKey.
func NewShared[Key comparable](perKey, total int) *Shared[Key] {
	return &Shared[Key]{keyed: NewKeyed[Key](perKey), total: semaphore.NewWeighted(int64(total))}
}

// Acquire waits for a slot, or until ctx ends. Call release when the task is over.
func (s *Shared[Key]) Acquire(ctx context.Context, key Key) (release func(), err error) {
	releaseOwn, err := s.keyed.Acquire(ctx, key)
	if err != nil {
		return nil, err
	}
	if err := s.total.Acquire(ctx, 1); err != nil {
		releaseOwn()
		return nil, err
	}
	return func() {
		s.total.Release(1)
		releaseOwn()
	}, nil
}
