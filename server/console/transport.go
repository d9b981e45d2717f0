package console

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// inProcess sends the generated client's requests straight to the API's handler, as the visitor.
type inProcess struct {
	handler http.Handler
	visitor *http.Request
	token   string
}

// mostThrottled is how long one request may wait for the visitor's rateLimit.
const mostThrottled = 8 * time.Second

// Do waits when the API asks it to. A page takes several requests, and under a low rateLimit
// its last would otherwise be refused every time. A request that was refused has changed nothing.
func (p inProcess) Do(request *http.Request) (*http.Response, error) {
	var waited time.Duration
	for {
		response := p.send(request)
		pause := retryAfter(response)
		waited += pause
		if pause == 0 || waited > mostThrottled {
			return response, nil
		}
		response.Body.Close()
		select {
		case <-time.After(pause):
		case <-request.Context().Done():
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

// send returns once the reply has begun, so that a log can be followed.
func (p inProcess) send(request *http.Request) *http.Response {
	ctx, cancel := context.WithCancel(request.Context())
	request = request.Clone(ctx)
	request.Host, request.RemoteAddr = p.visitor.Host, p.visitor.RemoteAddr
	if request.Body == nil {
		request.Body = http.NoBody
	}
	if p.token != "" {
		request.Header.Set("Authorization", "Bearer "+p.token)
	}
	reader, writer := io.Pipe()
	reply := &pipedReply{PipeWriter: writer, header: http.Header{}, begun: make(chan *http.Response, 1)}
	go func() {
		defer func() {
			// The API logs its own faults, and panics only to cut off a reply.
			if recover() != nil {
				reply.WriteHeader(http.StatusInternalServerError)
				writer.CloseWithError(io.ErrUnexpectedEOF)
			}
			reply.Flush()
			writer.Close()
		}()
		p.handler.ServeHTTP(reply, request)
	}()
	response := <-reply.begun
	response.Body = pipedBody{reader, cancel}
	return response
}

type pipedReply struct {
	*io.PipeWriter
	header http.Header
	begun  chan *http.Response
	once   sync.Once
}

func (r *pipedReply) Header() http.Header { return r.header }

func (r *pipedReply) WriteHeader(code int) {
	r.once.Do(func() { r.begun <- &http.Response{StatusCode: code, Header: r.header.Clone()} })
}

func (r *pipedReply) Flush() { r.WriteHeader(http.StatusOK) }

func (r *pipedReply) Write(data []byte) (int, error) {
	r.Flush()
	return r.PipeWriter.Write(data)
}

type pipedBody struct {
	*io.PipeReader
	cancel context.CancelFunc
}

func (b pipedBody) Close() error {
	b.cancel()
	return b.PipeReader.Close()
}
