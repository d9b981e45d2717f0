package loop

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/batchyard/batchyard/internal/timing"
	"github.com/batchyard/batchyard/store"
)

// A Supervisor owns the goroutines of one leadership, so that all of them have
// returned before the lease is handed on.
type Supervisor struct {
	Clock  timing.Clock
	Logger *slog.Logger
	Store  SetAsideStore
	// Subscribe is the store's method of that name.
	Subscribe func(store.Topic) (committed <-chan struct{}, unsubscribe func())
	// End ends the leadership, by cancelling the context that its loops run under.
	End context.CancelCauseFunc

	running  sync.WaitGroup
	failures failures
	wanted   wantedBatches
}

// Go runs a function in the background. It must return when the leadership ends.
//
// Steps and tasks catch their own panics. One that gets this far belongs to no row, and may have left
// any state behind. It ends the leadership, so that the next starts afresh and the API stays up.
func (s *Supervisor) Go(run func()) {
	s.running.Go(func() {
		var err error
		defer func() {
			if err != nil {
				s.Logger.Error("the worker starts again after a panic", "error", err)
				s.End(err)
			}
		}()
		defer RecoverAsError(&err)
		run()
	})
}

// Wait returns when every loop and task has.
func (s *Supervisor) Wait() {
	s.running.Wait()
}

// Report logs that an action failed. If the error says that another replica has
// taken the lease, it ends the leadership instead.
func (s *Supervisor) Report(ctx context.Context, action string, err error, attributes ...any) {
	if errors.Is(err, store.ErrDeposed) {
		s.End(err)
		return
	}
	if ctx.Err() != nil {
		return // the shutdown itself caused the error
	}
	s.Logger.Warn("could not "+action, append(attributes, "error", err)...)
}
