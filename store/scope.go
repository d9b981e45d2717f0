package store

import (
	"context"

	"github.com/batchyard/batchyard/internal/batch"
)

// A Scope confines a request to one owner's batches. Its zero value confines nothing.
//
// It travels in the request's context, and is applied where batches are found: by name in findBatch, and in the
// queries that pick many. So a new route is confined without a line of its own, and a hidden batch takes the very
// path of one that does not exist, with the same words in the reply.
type Scope struct {
	Owner string
	// SeesOthers means that the caller may view the other batches. They are then Forbidden, and not NotFound.
	SeesOthers bool
}

type scopeKey struct{}

// WithScope confines the store's calls that are made with the context. It replaces any earlier scope.
func WithScope(ctx context.Context, scope Scope) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope)
}

// ScopeOf gives what WithScope has set. The worker's contexts have no scope.
func ScopeOf(ctx context.Context) Scope {
	scope, _ := ctx.Value(scopeKey{}).(Scope)
	return scope
}

func (t *tx) scope() Scope { return ScopeOf(t.ctx) }

// covers reports whether an owner's batches are within the scope. One with no owner is in no owner's scope.
func (s Scope) covers(owner string) bool { return s.Owner == "" || s.Owner == owner }

// forAfter gives the scope in which a new batch finds one that it runs after.
// Unless it reads the results, it learns no more of that batch than a viewer can.
func (s Scope) forAfter(readsResults bool) Scope {
	if s.SeesOthers && !readsResults {
		return Scope{}
	}
	return s
}

// whereOwner adds the condition that the batch b is the owner's, unless owner is empty.
func (q *query) whereOwner(owner string) {
	if owner != "" {
		q.where(`b.owner <> '' AND b.owner = $`, owner)
	}
}

// checkMayReadUpstream refuses to give a batch's jobs the results of an upstream batch that is outside the scope.
func checkMayReadUpstream(t *tx, b *batch.Batch) error {
	for _, upstream := range b.After {
		found, err := findBatchIn(t, Scope{}, b.Component, upstream.Name, "")
		switch {
		case isRefusal(err, NotFound): // it has been deleted, and has no results
		case err != nil:
			return err
		case !t.scope().covers(found.Owner):
			return anotherOwnersBatch(found.Name)
		}
	}
	return nil
}

func anotherOwnersBatch(name string) error {
	return refuse(Forbidden, "batch %s is not yours, and your role for this holds only for what you submitted (scope: own)", name)
}
