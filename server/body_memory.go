package server

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/batchyard/batchyard/internal/decode"
)

// A body may be 64 MiB and decode to several times that, so a few at once could exhaust a replica's memory.
// A large body therefore reserves memory from three budgets: for its bytes as they arrive, for those bytes
// unzipped, and for what is made of them. Every request takes them in that order, so that no two deadlock.
// Only the first can be held by a client that has paused in mid-upload.
const (
	receivedBudget = 2 * decode.MaxBody
	unzippedBudget = decode.MaxBody
	decodedBudget  = 4 * decode.MaxBody

	// receivedShare is how much of receivedBudget one component may hold. It is well above the largest
	// body, since a body of unknown length is read only while there is room for the largest.
	receivedShare = receivedBudget * 3 / 4
	// componentAllowance is what each component may hold on top of each budget,
	// so that its ordinary bodies never wait for other components' large ones.
	componentAllowance = 4 << 20
	// smallBytes is about what a connection costs anyway. A body up to this size reserves nothing, so it never waits.
	smallBytes = 64 << 10
	// budgetTimeout is how long a request waits for memory before it gets a 429.
	// Those that hold the memory may wait about as long for the store to admit them.
	budgetTimeout = time.Minute
)

// A budget is memory that requests reserve, and wait for when it is spent.
//
// A body that is still arriving reserves its memory bit by bit. Several could then use up the budget
// between them, with none able to finish. To prevent that, a request gets more only while all that it may
// yet need is free. So the last to have got any can always finish, and after it the one before, and so on.
type budget struct {
	size      int64
	share     int64 // the most that a component may hold, unless it holds it for a single request
	allowance int64 // what each component may hold without counting towards size or share

	mu      sync.Mutex
	held    map[string]int64 // by component
	waiting []*memoryRequest
}

func newBudget(size, share int64) *budget {
	return &budget{size: size, share: share, allowance: componentAllowance, held: map[string]int64{}}
}

// A memoryRequest asks for a reservation to grow.
type memoryRequest struct {
	reservation *reservation
	total       int64 // what it is to hold now
	atMost      int64 // what it may come to hold
	granted     chan struct{}
}

// fits reports whether a request can be granted now. The caller holds mu.
func (b *budget) fits(request *memoryRequest) bool {
	r := request.reservation
	siblings := b.held[r.component] - r.held // what the component's other requests hold
	if siblings+request.total <= b.allowance {
		return true
	}
	counted := siblings + request.atMost - b.allowance
	if counted > b.share && siblings > b.allowance {
		return false
	}
	used := counted
	for component, held := range b.held {
		if component != r.component {
			used += max(0, held-b.allowance)
		}
	}
	return used <= b.size
}

// set changes what a reservation holds. The caller holds mu.
func (b *budget) set(r *reservation, total int64) {
	b.held[r.component] += total - r.held
	r.held = total
	if b.held[r.component] == 0 {
		delete(b.held, r.component)
	}
}

// grantWaiting grants the waiting requests that fit. The caller holds mu.
// After each, the rest of its component's go to the back, so that components take turns.
func (b *budget) grantWaiting() {
	for {
		i := slices.IndexFunc(b.waiting, b.fits)
		if i < 0 {
			return
		}
		next := b.waiting[i]
		b.set(next.reservation, next.total)
		close(next.granted)

		var others, siblings []*memoryRequest
		for _, request := range slices.Delete(b.waiting, i, i+1) {
			if request.reservation.component == next.reservation.component {
				siblings = append(siblings, request)
			} else {
				others = append(others, request)
			}
		}
		b.waiting = append(others, siblings...)
	}
}

// grantOrQueue grants a request if it fits, and otherwise adds it to those that wait.
func (b *budget) grantOrQueue(request *memoryRequest) (granted bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.fits(request) {
		b.set(request.reservation, request.total)
		return true
	}
	b.waiting = append(b.waiting, request)
	return false
}

// withdraw ends a request's wait. If it has just been granted, its reservation holds the memory as usual.
func (b *budget) withdraw(request *memoryRequest) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = slices.DeleteFunc(b.waiting, func(other *memoryRequest) bool { return other == request })
}

// A reservation is what one request holds of a budget.
type reservation struct {
	budget    *budget
	component string
	held      int64
}

// take waits for all the memory that a call needs of a budget. The reservation must be empty.
func (r *reservation) take(ctx context.Context, from *budget, bytes int64) error {
	return r.grow(ctx, from, bytes, bytes)
}

// grow waits until the reservation holds total bytes. atMost is the most that it will ever be
// asked to hold, and must be the same each time. A request for more than the budget gets all of it.
// ctx is the call's, which says whose component the memory counts for.
func (r *reservation) grow(ctx context.Context, from *budget, total, atMost int64) error {
	if total <= smallBytes {
		return nil
	}
	if r.budget == nil {
		r.budget = from
		r.component = componentOf(ctx)
	}
	request := &memoryRequest{
		reservation: r,
		total:       min(total, from.size),
		atMost:      min(atMost, from.size),
		granted:     make(chan struct{}),
	}
	granted := from.grantOrQueue(request)
	if granted {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, budgetTimeout)
	defer cancel()
	select {
	case <-request.granted:
		return nil
	case <-ctx.Done():
		from.withdraw(request)
		return refuse(http.StatusTooManyRequests, "other large requests are using the memory set aside for request bodies")
	}
}

// shrink gives back whatever is held beyond a number of bytes.
func (r *reservation) shrink(to int64) {
	if r.held <= to {
		return
	}
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	r.budget.set(r, to)
	r.budget.grantWaiting()
}

// componentOf gives the name of the component that a call's context is for, if it has one.
func componentOf(ctx context.Context) string {
	c := ctx.Value(callKey{}).(*call)
	if c.component == nil {
		return ""
	}
	return c.component.Name
}
