package console

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/batchyard/batchyard/internal/timing"
)

// An apiTransport sends the generated client's requests straight to the API's handler, as the visitor.
// They never cross the network.
type apiTransport struct {
	handler http.Handler
	visitor *http.Request
	token   string
}

// maxThrottleWait is how long one request may wait for the visitor's rateLimit.
const maxThrottleWait = 8 * time.Second

// Do sends a request, and after a 429 waits and sends it again. A page takes several requests, and under a low
// rateLimit its last would otherwise be refused every time. Repeating is safe, since a refused request changes nothing.
func (t apiTransport) Do(request *http.Request) (*http.Response, error) {
	var waited time.Duration
	for {
		response := t.send(request)
		pause := retryAfter(response)
		waited += pause
		if pause == 0 || waited > maxThrottleWait {
			return response, nil
		}
		response.Body.Close()
		slept := timing.Sleep(request.Context(), pause)
		if !slept {
			return nil, request.Context().Err()
		}
		if request.GetBody != nil {
			body, err := request.GetBody()
			if err != nil {
				return nil, err
			}
			request = request.Clone(request.Context())
			request.Body = body
		}
	}
}

// retryAfter is the pause that a 429 asks for, and 0 for any other reply.
func retryAfter(response *http.Response) time.Duration {
	seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
	if err != nil || response.StatusCode != http.StatusTooManyRequests {
		return 0
	}
	return time.Duration(seconds) * time.Second
}

// send runs the handler in a goroutine, and returns as soon as its reply has begun, so that a log can be followed.
func (t apiTransport) send(request *http.Request) *http.Response {
	ctx, cancel := context.WithCancel(request.Context())
	request = request.Clone(ctx)
	request.Host = t.visitor.Host
	request.RemoteAddr = t.visitor.RemoteAddr
	if request.Body == nil {
		request.Body = http.NoBody
	}
	if t.token != "" {
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	reader, writer := io.Pipe()
	reply := &pipedReply{PipeWriter: writer, header: http.Header{}, begun: make(chan *http.Response, 1)}
	go t.serve(reply, request)
	response := <-reply.begun
	response.Body = pipedBody{PipeReader: reader, cancel: cancel}
	return response
}

// serve makes sure that the reply begins and ends, whatever the handler does, so that its reader never hangs.
func (t apiTransport) serve(reply *pipedReply, request *http.Request) {
	defer func() {
		// The API logs its own faults, and panics only to cut off a reply.
		cause := recover()
		if cause != nil {
			reply.WriteHeader(http.StatusInternalServerError)
			reply.CloseWithError(io.ErrUnexpectedEOF)
		}
		reply.Flush()
		reply.Close()
	}()
	t.handler.ServeHTTP(reply, request)
}

// A pipedReply is the http.ResponseWriter that the API writes to.
type pipedReply struct {
	*io.PipeWriter
	header http.Header
	begun  chan *http.Response // gets the status and header, once
	once   sync.Once
}

func (r *pipedReply) Header() http.Header { return r.header }

func (r *pipedReply) WriteHeader(code int) {
	r.once.Do(func() { r.begun <- &http.Response{StatusCode: code, Header: r.header.Clone()} })
}

// Flush only has to begin the reply, since a pipe has no buffer.
func (r *pipedReply) Flush() { r.WriteHeader(http.StatusOK) }

func (r *pipedReply) Write(data []byte) (int, error) {
	r.Flush()
	return r.PipeWriter.Write(data)
}

// A pipedBody is the other end of a pipedReply. Closing it cancels the API's request, as a lost connection would.
type pipedBody struct {
	*io.PipeReader
	cancel context.CancelFunc
}

func (b pipedBody) Close() error {
	b.cancel()
	return b.PipeReader.Close()
}
