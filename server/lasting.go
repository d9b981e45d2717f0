package server

import (
	"context"
	"net/http"
	"time"
)

// Waits, event streams and followed logs last, so they must end when the server drains.

// lastWriteTimeout keeps a reader that has stalled from holding up a shutdown.
const lastWriteTimeout = time.Second

// beginStream sends the header of a reply whose parts must not wait for each other.
func (c *call) beginStream(contentType string) {
	c.Header().Set("Content-Type", contentType)
	c.Header().Set("X-Accel-Buffering", "no") // for nginx
	c.WriteHeader(http.StatusOK)
}

// untilDrain gives a context that also ends, with errDraining, when the server drains.
func (c *call) untilDrain() (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(c.ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		select {
		case <-ctx.Done():
		case <-c.server.draining:
			cancel(errDraining)
			_ = c.control.SetWriteDeadline(time.Now().Add(lastWriteTimeout)) // a writer with no deadlines cannot stall
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-done
	}
}

// sleep ends early on wake, and with an error if the client leaves or the server drains.
func (c *call) sleep(d time.Duration, wake <-chan struct{}) error {
	select {
	case <-time.After(d):
	case <-wake:
	case <-c.ctx.Done():
		return c.ctx.Err()
	case <-c.server.draining:
		return errDraining
	}
	return nil
}
