package server

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/batchyard/batchyard/internal/decode"
)

// A body may be 64 MiB and decode to several times that, so a few at once could exhaust a replica's memory.
// A large body therefore reserves memory from two budgets, first for its bytes and then for what is made of them,
// and waits while a budget is spent. Every request takes them in that order, so that no two deadlock.
const (
	textBudget    = 2 * decode.MaxBody
	decodedBudget = 4 * decode.MaxBody

	// smallBytes is about what a connection costs anyway. A body up to this size reserves nothing, so it never waits.
	smallBytes = 64 << 10
	// budgetTimeout is how long a request waits for memory before it gets a 429.
	budgetTimeout = 30 * time.Second
)

// A budget is memory that requests reserve, and wait for when it is spent.
type budget struct {
	free *semaphore.Weighted
	size int64
}

func newBudget(size int64) budget { return budget{free: semaphore.NewWeighted(size), size: size} }

// A reservation is what one request holds of a budget.
type reservation struct {
	budget budget
	held   int64
}

// take waits for memory. The reservation must be empty. A request for more than the budget gets all of it.
func (r *reservation) take(ctx context.Context, from budget, bytes int64) error {
	if bytes <= smallBytes {
		return nil
	}
	bytes = min(bytes, from.size)
	ctx, cancel := context.WithTimeout(ctx, budgetTimeout)
	defer cancel()
	if err := from.free.Acquire(ctx, bytes); err != nil {
		return refuse(http.StatusTooManyRequests, "other large requests are using the memory set aside for request bodies")
	}
	r.budget = from
	r.held = bytes
	return nil
}

// shrink gives back whatever is held beyond a number of bytes.
func (r *reservation) shrink(to int64) {
	if r.held > to {
		r.budget.free.Release(r.held - to)
		r.held = to
	}
}
