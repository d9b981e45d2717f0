package kubejob

import (
	"context"
	"sync"

	"github.com/batchyard/batchyard/store"
)

// A createLine holds the attempts that wait for their turn to be created. Each waits in a goroutine of
// its own, and goroutines start in any order. The line keeps each batch's in the order of their decisions.
type createLine struct {
	mu      sync.Mutex
	places  map[store.AttemptRef]*placeInLine
	lastOne map[int64]*placeInLine // by batch
}

type placeInLine struct {
	ctx     context.Context // ends if the attempt is called out
	callOut context.CancelFunc
	ahead   <-chan struct{} // closed once the batch's attempt before this one has left
	left    chan struct{}
}

func newCreateLine() *createLine {
	return &createLine{places: map[store.AttemptRef]*placeInLine{}, lastOne: map[int64]*placeInLine{}}
}

// join puts the attempt at the end of the line. The caller must call leave.
func (l *createLine) join(ctx context.Context, ref store.AttemptRef) *placeInLine {
	place := &placeInLine{left: make(chan struct{})}
	place.ctx, place.callOut = context.WithCancel(ctx)

	l.mu.Lock()
	defer l.mu.Unlock()
	if before := l.lastOne[ref.Job.Batch]; before != nil {
		place.ahead = before.left
	} else {
		nobody := make(chan struct{})
		close(nobody)
		place.ahead = nobody
	}
	l.places[ref] = place
	l.lastOne[ref.Job.Batch] = place
	return place
}

// leave lets the batch's next attempt go on.
func (l *createLine) leave(ref store.AttemptRef, place *placeInLine) {
	place.callOut()
	close(place.left)

	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.places, ref)
	if l.lastOne[ref.Job.Batch] == place {
		delete(l.lastOne, ref.Job.Batch)
	}
}

// callOut ends the attempt's wait, if it is in the line, so that a stop or a hold need not wait for its turn.
func (l *createLine) callOut(ref store.AttemptRef) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if place := l.places[ref]; place != nil {
		place.callOut()
	}
}
