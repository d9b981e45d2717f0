package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	// shownProblems is the most problems that one error lists.
	shownProblems = 20
	// maxErrorBody is the most bytes that are read of an error reply, which may come from any web server.
	maxErrorBody = 4 << 20
)

// An errorReply is an HTTP reply other than 200, from Batchyard or from a proxy in front of it.
type errorReply struct {
	api.Status
	retryAfter time.Duration
}

func readErrorReply(reply *http.Response) *errorReply {
	e := new(errorReply)
	err := json.NewDecoder(io.LimitReader(reply.Body, maxErrorBody)).Decode(&e.Status)
	if err != nil || e.Message == "" {
		e.Message = fmt.Sprintf("%s answered %s, and does not look like a Batchyard server: check --server",
			reply.Request.URL.Host, reply.Status)
		if location := reply.Header.Get("Location"); location != "" {
			e.Message += "; it points to " + location
		}
	}
	e.Code = reply.StatusCode
	// Without a number in the header this is 0, and our own backoff applies.
	seconds, _ := strconv.Atoi(reply.Header.Get("Retry-After"))
	e.retryAfter = time.Duration(seconds) * time.Second
	return e
}

func (e *errorReply) Error() string {
	if e.Code == http.StatusUnauthorized {
		return e.Message + " (give --token, or set BATCHYARD_TOKEN)"
	}
	if len(e.Details) == 0 {
		return e.Message
	}
	return listProblems(e.Details)
}

func (e *errorReply) isServerError() bool { return e.Code >= http.StatusInternalServerError }

func listProblems(problems []api.FieldError) string {
	var lines []string
	for _, problem := range problems[:min(len(problems), shownProblems)] {
		lines = append(lines, strings.TrimPrefix(problem.Field+": "+problem.Message, ": "))
	}
	if len(problems) == 1 {
		return lines[0]
	}
	if len(problems) > shownProblems {
		lines = append(lines, fmt.Sprintf("and %d more", len(problems)-shownProblems))
	}
	return fmt.Sprintf("%d problems:\n  %s", len(problems), strings.Join(lines, "\n  "))
}

func notFound(err error) bool {
	reply, ok := errors.AsType[*errorReply](err)
	return ok && reply.Code == http.StatusNotFound
}

// unknownRoute reports whether err is the reply of a server that is older than the route.
func unknownRoute(err error) bool {
	reply, ok := errors.AsType[*errorReply](err)
	return ok && reply.Code == http.StatusNotFound && strings.HasPrefix(reply.Message, "no route ")
}

// A connectionError means that a request got no reply, or only part of one.
type connectionError struct {
	server string
	cause  error
}

// connectionError names the server by its scheme and host alone, since the full URL may hold a password.
func (c *client) connectionError(cause error) *connectionError {
	if wrapper, ok := errors.AsType[*url.Error](cause); ok {
		cause = wrapper.Err
	}
	address, _ := url.Parse(c.api.Server) // cannot fail, since baseURL made it
	return &connectionError{server: address.Scheme + "://" + address.Host, cause: cause}
}

func (e *connectionError) Error() string {
	return fmt.Sprintf("cannot reach %s: %v", e.server, e.cause)
}

// neverSent reports whether no connection was made, so that the server cannot have seen the request.
func (e *connectionError) neverSent() bool {
	failed, ok := errors.AsType[*net.OpError](e.cause)
	return ok && failed.Op == "dial"
}
