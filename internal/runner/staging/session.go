//go:build unix

package staging

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

const (
	// The pause before a request is sent again doubles from firstRetryDelay up to maxRetryDelay.
	firstRetryDelay = 20 * time.Millisecond
	maxRetryDelay   = 2 * time.Second
	// maxStallFactor bounds how much longer than Config.Stall a request that keeps stalling is waited for.
	maxStallFactor = 8
	// maxDigestTries is how often a file is moved before a wrong digest is final.
	maxDigestTries = 3

	// Of the body of a failed request, maxFailureBytes are read and maxMessageBytes go into the error.
	maxFailureBytes = 4 << 10
	maxMessageBytes = 300
)

var (
	errStalled       = errors.New("the server was silent")
	errOutOfPatience = errors.New("there was no progress")
)

// A temporaryError is a failure after which the request is sent again. Any other error is final.
type temporaryError struct{ error }

// A statusError is a reply that says no.
type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the reply was %d %s", e.status, http.StatusText(e.status)))
	if e.message == "" {
		return text
	}
	return text + ": " + e.message
}

func hasStatus(err error, status int) bool {
	failure, is := errors.AsType[*statusError](err)
	return is && failure.status == status
}

// A session is the requests that fetch one job's inputs, or store its outputs. They run
// out of patience together, so a file that waits for its turn at a busy server is not given up.
type session struct {
	stager   *Stager
	job      Job
	purpose  string        // completes "keeps trying to"
	patience time.Duration // 0 is for ever

	complaint    sync.Once
	mu           sync.Mutex
	lastProgress time.Time
}

func (s *Stager) newSession(job Job, purpose string, patience time.Duration) *session {
	return &session{stager: s, job: job, purpose: purpose, patience: patience, lastProgress: time.Now()}
}

func (s *session) noteProgress() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastProgress = time.Now()
}

func (s *session) isOutOfPatience() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.patience > 0 && time.Since(s.lastProgress) >= s.patience
}

// retry calls send until it succeeds or fails for good, the patience runs out, or ctx ends.
func (s *session) retry(ctx context.Context, send func(*try) error) error {
	stall := s.stager.config.Stall
	for delay := firstRetryDelay; ; delay = min(2*delay, maxRetryDelay) {
		err := s.tryOnce(ctx, stall, send)
		if err == nil {
			s.noteProgress()
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		failure, isTemporary := errors.AsType[temporaryError](err)
		if !isTemporary {
			return err
		}
		if s.isOutOfPatience() {
			return fmt.Errorf("%w with %s for %s: %v", errOutOfPatience, s.stager.config.URL, s.patience, failure.Error())
		}

		stalled := errors.Is(failure.error, errStalled)
		if stalled {
			// The server may only be slow, as when it has a large file to pass on. If it has
			// frozen, the idle connections may lead to it too, and a new one to another replica.
			stall = min(2*stall, maxStallFactor*s.stager.config.Stall)
			s.stager.transport.CloseIdleConnections()
		}
		// One broken connection is no news, if the next try works.
		if stalled || delay > firstRetryDelay {
			s.complain(failure)
		}

		// The jitter keeps the runners that lost a server together from coming back together.
		select {
		case <-time.After(delay/2 + rand.N(delay/2)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *session) complain(cause error) {
	s.complaint.Do(func() {
		s.job.Say(fmt.Sprintf("has no reply from %s, and keeps trying to %s: %v", s.stager.config.URL, s.purpose, cause))
	})
}

// A try is one sending of a request. It is cut off if no byte moves for the time of a stall.
type try struct {
	ctx      context.Context
	session  *session
	stall    time.Duration
	watchdog *time.Timer
}

func (s *session) tryOnce(ctx context.Context, stall time.Duration, send func(*try) error) error {
	if s.patience > 0 {
		stall = min(stall, s.patience)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stall, func() { cancel(fmt.Errorf("%w for %s", errStalled, stall)) })
	defer watchdog.Stop()
	return send(&try{ctx: ctx, session: s, stall: stall, watchdog: watchdog})
}

// broken describes a failure of the connection.
func (t *try) broken(err error) error {
	if t.ctx.Err() != nil {
		return temporaryError{context.Cause(t.ctx)}
	}
	return temporaryError{err}
}

func (t *try) newRequest(method, target string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(t.ctx, method, t.session.stager.config.URL+target, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+t.session.job.Token)
	request.Header.Set("User-Agent", protocol.ProgramName)
	return request, nil
}

// send gives a response only for a success. It follows no redirect, so the token goes nowhere but to the configured address.
func (t *try) send(request *http.Request) (*http.Response, error) {
	response, err := t.session.stager.transport.RoundTrip(request)
	if err != nil {
		return nil, t.broken(err)
	}
	status := response.StatusCode
	if status >= http.StatusOK && status < http.StatusMultipleChoices {
		return response, nil
	}
	defer response.Body.Close()
	failure := &statusError{status: status, message: readMessage(response.Body)}
	if status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		return nil, temporaryError{failure}
	}
	return nil, failure
}

// readMessage gives the server's sentence as a phrase, or else the start of whatever a proxy has answered.
func readMessage(body io.Reader) string {
	text, _ := io.ReadAll(io.LimitReader(body, maxFailureBytes)) // the status alone will do
	var failure struct {
		Message string `json:"message"`
	}
	if json.Unmarshal(text, &failure) != nil {
		failure.Message = strings.ToValidUTF8(string(text), "")
	}
	oneLine := strings.Join(strings.Fields(failure.Message), " ")
	return shorten(strings.TrimRight(oneLine, "."), maxMessageBytes)
}

// watch keeps the try alive for as long as bytes come from the reader.
func (t *try) watch(reader io.Reader, onBytes func(count int)) io.Reader {
	return &watchedReader{try: t, reader: reader, onBytes: onBytes}
}

type watchedReader struct {
	try     *try
	reader  io.Reader
	onBytes func(count int)
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	count, err := r.reader.Read(buffer)
	if count > 0 {
		r.try.watchdog.Reset(r.try.stall)
		r.onBytes(count)
	}
	return count, err
}

// call makes a request whose reply is JSON, as is its body if it has one.
func call[Reply any](ctx context.Context, s *session, method, target string, body []byte) (Reply, error) {
	var reply Reply
	err := s.retry(ctx, func(t *try) error {
		request, err := t.newRequest(method, target, bytes.NewReader(body))
		if err != nil {
			return err
		}
		if body != nil {
			request.Header.Set("Content-Type", "application/json")
		}
		response, err := t.send(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		text, err := io.ReadAll(t.watch(response.Body, func(int) {}))
		if err != nil {
			return t.broken(err)
		}
		var decoded Reply
		if err := json.Unmarshal(text, &decoded); err != nil {
			return temporaryError{fmt.Errorf("the reply is not Batchyard's: %w", err)}
		}
		reply = decoded
		return nil
	})
	return reply, err
}

// A progressMark is how far any try has got with one file. Moving the same bytes again is no progress.
type progressMark struct {
	session  *session
	furthest int64 // guarded by the session's lock, since the transport may go on reading for a try that has failed
}

// from returns a counter for a try that starts at the offset.
func (m *progressMark) from(offset int64) func(count int) {
	return func(count int) {
		m.session.mu.Lock()
		defer m.session.mu.Unlock()
		offset += int64(count)
		if offset > m.furthest {
			m.furthest = offset
			m.session.lastProgress = time.Now()
		}
	}
}

// buffers spare a fan-in of many small files an allocation for each.
var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// copyBytes is io.Copy with a buffer from the pool.
func copyBytes(to io.Writer, from io.Reader) error {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(to, from, buffer[:])
	return err
}
