package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// A server of release 1.0.0 ignores the fields and parameters that it does not know. It would start a job at once in
// spite of startAt, for example. It gives itself away by lacking the route for clusters.

// tooOldFor is the error for a feature that a server of release 1.0.0 lacks.
func tooOldFor(feature string) error {
	return fmt.Errorf("the server is too old for %s: it needs release 1.1.0 or later", feature)
}

// requireNewServer refuses a feature if the server is of release 1.0.0.
func (c *client) requireNewServer(ctx context.Context, feature string) error {
	_, err := c.clusters(ctx)
	if unknownRoute(err) {
		return tooOldFor(feature)
	}
	// A job's own token may not list clusters, but only a server that has the route says so.
	if reply, ok := errors.AsType[*errorReply](err); ok && reply.Code == http.StatusForbidden {
		return nil
	}
	return err
}

// askIfFirstRelease tries once and drops an error, because only the form of the output depends on the answer.
func (c *client) askIfFirstRelease(ctx context.Context) bool {
	send := func() (*http.Response, error) { return c.api.GetClusters(ctx) }
	err := c.sendOnce(send, func(reply *http.Response) error { return reply.Body.Close() })
	return unknownRoute(err)
}
