package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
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

// A call is one request and its reply.
type call struct {
	http.ResponseWriter
	control *http.ResponseController
	server  *Server
	policy  *policy
	request *http.Request
	ctx     context.Context
	routing *chi.Context
	id      string
	began   time.Time

	portOf    string // the component whose schedulerPort it came in on
	route     string // the pattern that matched, such as /jobs/{jobName}
	component *config.Component
	caller    *auth.Caller
	anonymous bool               // the caller has no token that counts
	job       *store.TokenHolder // set when the caller is a job

	bodyLimit                 decode.Limit
	textMemory, decodedMemory reservation
	warnings                  []string
	submitted                 string // the name of the batch that it made
	routine                   bool   // a dry run or a job's own report, logged as a read is

	status int // 0 until the reply begins
	fault  error
}

type callKey struct{}

func callOf(r *http.Request) *call { return r.Context().Value(callKey{}).(*call) }

var soundRequestID = regexp.MustCompile(`^[\w.:/=+-]{1,128}$`)

func (s *Server) begin(w http.ResponseWriter, r *http.Request, portOf string) *call {
	c := &call{
		ResponseWriter: w, control: http.NewResponseController(w), server: s, policy: s.currentPolicy(),
		routing: chi.NewRouteContext(), id: r.Header.Get("X-Request-Id"), began: time.Now(), portOf: portOf, bodyLimit: decode.MaxBody,
	}
	if c.id == "" || !soundRequestID.MatchString(c.id) {
		c.id = strconv.FormatUint(rand.Uint64(), 36)
	}
	c.ctx = context.WithValue(context.WithValue(r.Context(), chi.RouteCtxKey, c.routing), callKey{}, c)
	c.request = r.WithContext(c.ctx)
	if r.ContentLength != 0 {
		// One deadline for the whole body, even one that we never read: net/http does, before it replies.
		_ = c.control.SetReadDeadline(c.began.Add(readTimeout))
	}
	header := w.Header()
	header.Set("X-Request-Id", c.id)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	return c
}

func (c *call) WriteHeader(code int) {
	c.status = code
	c.ResponseWriter.WriteHeader(code)
}

func (c *call) Write(data []byte) (int, error) {
	if c.status == 0 {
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

// finish must be deferred: it turns a panic into a 500.
func (c *call) finish() {
	c.textMemory.shrink(0)
	c.decodedMemory.shrink(0)
	defer c.record()
	cause := recover()
	if err, _ := cause.(error); errors.Is(err, http.ErrAbortHandler) {
		panic(cause)
	} else if cause != nil {
		c.fail(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
	}
}

// record counts and logs the call, with neither its body, its query nor its token.
func (c *call) record() {
	c.server.metrics.Request(c.request.Method, c.route, c.status, time.Since(c.began))
	level := slog.LevelDebug
	switch {
	case c.fault != nil && c.status == http.StatusServiceUnavailable:
		level = slog.LevelWarn
	case c.fault != nil:
		level = slog.LevelError
	case c.status >= http.StatusBadRequest, c.caller != nil && c.request.Method != http.MethodGet && !c.routine:
		level = slog.LevelInfo
	}
	if !c.server.log.Enabled(c.ctx, level) {
		return
	}
	attributes := []slog.Attr{
		slog.String("request", c.id), slog.String("method", c.request.Method), slog.Int("status", c.status), slog.Duration("took", time.Since(c.began)),
	}
	add := func(key, value string) {
		if value != "" {
			attributes = append(attributes, slog.String(key, fmt.Sprintf("%.200s", value)))
		}
	}
	if add("route", c.route); c.route == "" {
		add("path", c.request.URL.Path)
	}
	if c.component != nil {
		add("component", c.component.Name)
	}
	if c.caller != nil {
		add("caller", c.caller.Name)
	}
	add("batch", c.routing.URLParam("batchName"))
	add("job", c.routing.URLParam("jobName"))
	add("submitted", c.submitted)
	if c.fault != nil {
		attributes = append(attributes, slog.Any("error", c.fault))
	}
	c.server.log.LogAttrs(c.ctx, level, "request", attributes...)
}

// asks says who asks, for a change in the store.
func (c *call) asks() store.Call {
	return store.Call{Component: c.component.Name, Actor: c.caller.Name, Owner: c.owner()}
}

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
