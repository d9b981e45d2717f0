package server

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/internal/decode"
	"github.com/batchyard/batchyard/store"
)

// A call is one request and its reply. It is also the http.ResponseWriter that the handlers write to.
type call struct {
	http.ResponseWriter

	// These are set when the request arrives.
	control *http.ResponseController
	server  *Server
	policy  *policy
	request *http.Request
	ctx     context.Context
	routing *chi.Context
	id      string // the X-Request-Id
	began   time.Time
	portOf  string // the component whose schedulerPort it came in on; empty on the main address

	// These are set by dispatch and authorise.
	route     string // the pattern that matched, such as /jobs/{jobName}
	component *config.Component
	caller    *auth.Caller
	anonymous bool               // the caller has no token, or is better off without the one that it sent
	job       *store.TokenHolder // set when the caller is a job

	// These concern the query and the body.
	bodyLimit      decode.Limit
	receivedMemory reservation
	unzippedMemory reservation
	decodedMemory  reservation
	warnings       []string // go into the reply

	// These go into the log.
	submitted string // the name of the batch that the request made
	routine   bool   // it is a dry run or a job's own report, and is logged at the level of a read
	status    int    // 0 until the reply begins
	fault     error  // what went wrong, if it was not the caller's doing
}

type callKey struct{}

// callOf gives the call that begin made for a request.
func callOf(r *http.Request) *call { return r.Context().Value(callKey{}).(*call) }

// begin makes the call for a request. The caller must defer its finish method.
func (s *Server) begin(w http.ResponseWriter, r *http.Request, portOf string) *call {
	c := &call{
		ResponseWriter: w,
		control:        http.NewResponseController(w),
		server:         s,
		policy:         s.currentPolicy(),
		routing:        chi.NewRouteContext(),
		id:             requestID(r),
		began:          time.Now(),
		portOf:         portOf,
		bodyLimit:      decode.MaxBody,
	}
	c.ctx = context.WithValue(r.Context(), chi.RouteCtxKey, c.routing)
	c.ctx = context.WithValue(c.ctx, callKey{}, c)
	c.request = r.WithContext(c.ctx)
	if r.ContentLength != 0 {
		// The whole body gets one deadline. Even a body that we ignore needs it,
		// because net/http reads what is left of one before it sends the reply.
		_ = c.control.SetReadDeadline(c.began.Add(readTimeout))
	}
	header := w.Header()
	header.Set("X-Request-Id", c.id)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	return c
}

var validRequestID = regexp.MustCompile(`^[\w.:/=+-]{1,128}$`)

// requestID takes the client's id if it is safe to put in a log and a header, and otherwise makes one up.
func requestID(r *http.Request) string {
	id := r.Header.Get("X-Request-Id")
	if id != "" && validRequestID.MatchString(id) {
		return id
	}
	return strconv.FormatUint(rand.Uint64(), 36)
}

// replyBegun reports whether the status has been sent, after which an error can no longer be.
func (c *call) replyBegun() bool { return c.status != 0 }

// WriteHeader notes the status for the log.
func (c *call) WriteHeader(code int) {
	c.status = code
	c.ResponseWriter.WriteHeader(code)
}

// Write gives each write its own deadline.
func (c *call) Write(data []byte) (int, error) {
	if !c.replyBegun() {
		c.status = http.StatusOK
	}
	_ = c.control.SetWriteDeadline(time.Now().Add(writeTimeout)) // a writer with no deadlines cannot stall
	return c.ResponseWriter.Write(data)
}

// Flush sends what is written so far. It lifts the write deadline, which would end a quiet HTTP/2 stream.
func (c *call) Flush() {
	_ = c.control.Flush() // a client that has left shows in the request's context
	_ = c.control.SetWriteDeadline(time.Time{})
}

// Unwrap lets an http.ResponseController reach the connection.
func (c *call) Unwrap() http.ResponseWriter { return c.ResponseWriter }

// finish ends the call. It must be deferred, because it turns a panic into a 500.
func (c *call) finish() {
	c.releaseText()
	c.releaseDecoded()
	defer c.record()

	cause := recover()
	if cause == nil {
		return
	}
	if err, ok := cause.(error); ok && errors.Is(err, http.ErrAbortHandler) {
		panic(cause) // this is how fail asks net/http to cut a reply off
	}
	c.fail(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
}

// storeCall tells the store who asks for a change.
func (c *call) storeCall() store.Call {
	return store.Call{
		Component:  c.component.Name,
		Actor:      c.caller.Name,
		Owner:      c.owner(),
		Job:        c.parent(),
		FileLimits: c.policy.config.Files.Limits(),
		Limits:     c.policy.limits,
	}
}

// view gives the store the parts of the configuration that a read's statuses depend on.
func (c *call) view() store.View {
	return store.View{Component: c.component.Name, Rules: c.component.BatchStatusRules, Limits: c.policy.limits}
}

// parent is the name of the job that calls, if one does.
func (c *call) parent() string {
	if c.job == nil {
		return ""
	}
	return c.job.JobName
}
