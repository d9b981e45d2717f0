package server

import (
	"context"
	"errors"
	"net/http"
	"time"
)

// Waits, event streams and followed logs last, so they must end when the server drains or the caller loses access.

const (
	// lastWriteTimeout keeps a reader that has stalled from holding up a shutdown.
	lastWriteTimeout = time.Second
	// accessPoll is how long a stream can outlast its token.
	accessPoll = time.Second
)

// beginStream sends the header of a reply whose parts must not wait for each other.
func (c *call) beginStream(contentType string) {
	c.Header().Set("Content-Type", contentType)
	c.Header().Set("X-Accel-Buffering", "no") // for nginx
	c.WriteHeader(http.StatusOK)
}

// untilDrain gives a context that also ends when the server drains or the caller loses access. Its cause says which.
func (c *call) untilDrain() (_ context.Context, stop func()) {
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

// sleep ends early on wake, and with an error if the client leaves, the server drains or the caller has lost access.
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
	header   http.Header
}

func (c *call) newAccessCheck() *accessCheck {
	return &accessCheck{original: c, header: c.Header().Clone()}
}

// run gives the refusal that the request would get. An outage of Postgres or of an issuer revokes nothing.
func (a *accessCheck) run() error {
	c := a.original
	// A job's token ends with its attempt, which only the store knows.
	if !c.accessIsStale() && c.job == nil {
		return nil
	}
	policy := c.server.currentPolicy()
	again := &call{
		ResponseWriter: headerOnly{header: a.header}, server: c.server, policy: policy, request: c.request, ctx: c.ctx,
		routing: c.routing, portOf: c.portOf, route: c.route, component: policy.config.Component(c.component.Name),
	}
	err := again.identify()
	if err == nil {
		err = again.permit(grants[route{c.request.Method, c.route}])
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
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
