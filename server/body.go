package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/decode"
)

const (
	// Large bodies share two budgets, always taken in this order so that none deadlock.
	textBudget    = 2 * decode.MaxBody // for their bytes
	decodedBudget = 4 * decode.MaxBody // for what is made of them
	// smallBytes is about what a connection costs anyway. Less never waits.
	smallBytes = 64 << 10
	// reportLimit keeps a job's token, which every pod has, from holding memory that submits need.
	reportLimit = smallBytes

	budgetTimeout = 30 * time.Second
	readTimeout   = 2 * time.Minute
)

// A budget is memory that requests reserve, and wait for when it is spent.
type budget struct {
	free *semaphore.Weighted
	size int64
}

func newBudget(size int64) budget { return budget{semaphore.NewWeighted(size), size} }

// A reservation is what one request holds of a budget.
type reservation struct {
	budget budget
	held   int64
}

func (r *reservation) take(ctx context.Context, from budget, bytes int64) error {
	if bytes <= smallBytes {
		return nil
	}
	bytes = min(bytes, from.size)
	ctx, cancel := context.WithTimeout(ctx, budgetTimeout)
	defer cancel()
	if from.free.Acquire(ctx, bytes) != nil {
		return refuse(http.StatusTooManyRequests, "other large requests are using the memory set aside for request bodies")
	}
	r.budget, r.held = from, bytes
	return nil
}

func (r *reservation) shrink(to int64) {
	if r.held > to {
		r.budget.free.Release(r.held - to)
		r.held = to
	}
}

// decode reads the request's body into a value. Its type errors come back as
// problems, to be refused together with those that validation finds.
func (c *call) decode(into any) (text []byte, problems batch.Problems, err error) {
	text, err = c.readText()
	if err == nil {
		err = c.decodedMemory.take(c.ctx, c.server.decodedBudget, c.bodyLimit.Footprint(text))
	}
	var findings decode.Findings
	if err == nil {
		findings, err = c.bodyLimit.Request(text, into)
	}
	c.warnings = append(c.warnings, findings.Warnings...)
	var refused *refusal
	switch {
	case err == nil, errors.As(err, &refused):
	case errors.Is(err, decode.ErrTooLarge):
		err = refuse(http.StatusRequestEntityTooLarge, "%v", err)
	default:
		err = invalid("body", "%v", err)
	}
	return text, findings.Problems, err
}

func (c *call) readText() ([]byte, error) {
	switch encoding := strings.ToLower(c.request.Header.Get("Content-Encoding")); encoding {
	case "", "identity", "gzip", "x-gzip", "utf-8", "utf8": // some clients name their charset here
	default:
		return nil, refuse(http.StatusUnsupportedMediaType, "the Content-Encoding %.100q is not supported; use gzip or none", encoding)
	}
	data, err := c.readBytes()
	if err == nil {
		data, err = c.bodyLimit.Unzip(data)
	}
	if err == nil {
		_ = c.control.SetReadDeadline(time.Time{}) // a writer with no deadlines has none to lift
		data, err = decode.Text(data)
	}
	c.textMemory.shrink(int64(cap(data)))
	return data, err
}

// readBytes reads a small body at once, and a large one when there is room for it.
func (c *call) readBytes() ([]byte, error) {
	size, limit := c.request.ContentLength, int64(c.bodyLimit)
	switch {
	case size == 0:
		return nil, nil
	case size > limit:
		return nil, c.bodyLimit.Exceeded()
	case size < 0:
		size = limit + 1 // one more shows that it is too large
	}
	head := make([]byte, min(size, smallBytes))
	n, err := c.fill(head)
	if err != nil {
		return nil, err
	}
	if n < len(head) {
		size = int64(n)
	}
	needed := size
	if decode.Zipped(head) {
		needed += limit
	}
	if err := c.textMemory.take(c.ctx, c.server.textBudget, needed); err != nil || size == int64(n) {
		return head[:n], err
	}
	data := head
	for n == len(data) && int64(n) < size {
		grown := size
		if c.request.ContentLength < 0 && 4*int64(n) < limit {
			grown = 4 * int64(n)
		}
		data = append(make([]byte, 0, grown), data...)[:grown]
		more, err := c.fill(data[n:])
		if n += more; err != nil {
			return nil, err
		}
	}
	return data[:n], nil
}

// fill reads until buffer is full or the body ends, under the deadline that begin set.
func (c *call) fill(buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil { // io.ReadFull cannot tell a short body from a broken one
		var more int
		more, err = c.request.Body.Read(buffer[n:])
		n += more
	}
	switch {
	case err == nil, errors.Is(err, io.EOF):
		return n, nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, refuse(http.StatusRequestTimeout, "the body did not arrive within %v", readTimeout)
	}
	return n, refuse(http.StatusBadRequest, "the body broke off: %v", err)
}

// together joins a body's type errors and the problems that validation found,
// less those which only follow from a mistyped value being left unset.
func together(mistyped, found batch.Problems) error {
	all := mistyped
	for _, problem := range found {
		if len(all) < batch.MaxProblems && !within(problem.Field, mistyped) {
			all = append(all, problem)
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

func within(field string, problems batch.Problems) bool {
	for _, problem := range problems {
		if rest, ok := strings.CutPrefix(field, problem.Field); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return true
		}
	}
	return false
}
