package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/batchyard/batchyard/store"
)

// Waits, event streams and followed logs stay open for a long time.
// This file ends them when the server drains or the caller loses access.

const (
	// lastWriteTimeout keeps a reader that has stalled from holding up a shutdown.
	lastWriteTimeout = time.Second
	// accessPoll is how often a stream's access is checked, and so how long it can outlast its token.
	accessPoll = time.Second
)

var errScopeNarrowed = refuse(http.StatusServiceUnavailable, "your access changed while this request was open; send it again")

// beginStream sends the header of a reply that proxies must pass on piece by piece.
func (c *call) beginStream(contentType string) {
	c.Header().Set("Content-Type", contentType)
	c.Header().Set("X-Accel-Buffering", "no") // for nginx
	c.WriteHeader(http.StatusOK)
}

// streamContext gives a context that also ends when the server drains or the caller loses access. Its cause says which.
// The handler must call stop before it returns, since the goroutine that watches for these uses the connection.
func (c *call) streamContext() (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(c.ctx)
	access := c.newAccessCheck()
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := c.awaitInterruption(ctx, access); err != nil {
			cancel(err)
			_ = c.control.SetWriteDeadline(time.Now().Add(lastWriteTimeout)) // a writer with no deadlines cannot stall
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-done
	}
}

// awaitInterruption gives the reason why a stream must end, or nil once ctx has ended.
func (c *call) awaitInterruption(ctx context.Context, access *accessCheck) error {
	polls := time.NewTicker(accessPoll)
	defer polls.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-c.server.draining:
			return errDraining
		case <-polls.C:
			if err := access.run(); err != nil {
				return err
			}
		}
	}
}

// sleep waits for d, or for a signal on wake, which may be nil.
// It fails if the client leaves, the server drains or the caller has lost access.
func (c *call) sleep(d time.Duration, wake <-chan struct{}) error {
	select {
	case <-time.After(d):
	case <-wake:
	case <-c.ctx.Done():
		return c.ctx.Err()
	case <-c.server.draining:
		return errDraining
	}
	if !c.accessIsStale() {
		return nil
	}
	return c.newAccessCheck().run()
}

// accessIsStale reports whether the configuration has changed, or the token expired, since the call was let in.
func (c *call) accessIsStale() bool {
	return c.server.config() != c.policy.config || c.caller.Expired(time.Now())
}

// An accessCheck judges an open request again, as if it had just come in.
// It works on a call of its own, so that it can run beside the handler.
type accessCheck struct {
	original *call
	header   http.Header // a copy of the reply's, which the handler may go on changing
}

func (c *call) newAccessCheck() *accessCheck {
	return &accessCheck{original: c, header: c.Header().Clone()}
}

// run gives the refusal that the request would get if it came in again.
// An outage of Postgres or of an issuer is not a refusal, so it ends no stream.
func (a *accessCheck) run() error {
	c := a.original
	// A job's token ends with its attempt, which only the store knows.
	if !c.accessIsStale() && c.job == nil {
		return nil
	}
	policy := c.server.currentPolicy()
	again := &call{
		ResponseWriter: headerOnly{header: a.header},
		server:         c.server,
		policy:         policy,
		request:        c.request,
		ctx:            c.ctx,
		routing:        c.routing,
		portOf:         c.portOf,
		route:          c.route,
		component:      policy.config.Component(c.component.Name),
	}
	if err := again.identify(); err != nil {
		return onlyIfRefused(err)
	}
	if err := again.permit(); err != nil {
		return onlyIfRefused(err)
	}
	// The handler goes on under the scope that it began with, so a narrower one needs a new request.
	if scope := store.ScopeOf(again.ctx); scope.Owner != "" && scope.Owner != store.ScopeOf(c.ctx).Owner {
		return errScopeNarrowed
	}
	return nil
}

// onlyIfRefused passes on an error that refuses the caller, and drops any other.
func onlyIfRefused(err error) error {
	if refused, ok := errors.AsType[*httpError](err); ok {
		return refused
	}
	return nil
}

// headerOnly shows a reply's header, in which checkOrigin finds what CORS allowed. It cannot be written to.
type headerOnly struct {
	http.ResponseWriter
	header http.Header
}

func (h headerOnly) Header() http.Header { return h.header }
