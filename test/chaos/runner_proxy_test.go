package chaos

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
	"github.com/batchyard/batchyard/internal/timing"
)

// A mishap is something that went wrong with an exchange.
type mishap string

const (
	// The proxy causes these, each for one request in mishapOdds.
	requestLost mishap = "request lost"
	replyLost   mishap = "reply lost after the commit"
	sentAgain   mishap = "duplicate delivered"

	// It also breaks off one in cutOdds of the replies that have several chunks of a file.
	downloadCut mishap = "download cut"

	// A duplicate is refused if its runner has moved on.
	staleRefused mishap = "stale duplicate refused"

	// Faults of the replicas and of Postgres cause these.
	connectionCut mishap = "connection cut"
	timedOut      mishap = "no reply in time"
	unavailable   mishap = "503"
)

const (
	mishapOdds = 100
	cutOdds    = 3

	// gatewayTimeout is how long the proxy waits for the reply to an exchange.
	gatewayTimeout = time.Second
)

// A proxy is the one address at which runners reach the replicas. Like a Service, it
// picks a replica for each connection. Unlike one, it does not notice when that is dead.
type proxy struct {
	t         *testing.T
	server    *httptest.Server
	pair      *pair
	transport *http.Transport
	traps     *traps
	sending   sync.WaitGroup // requests to the replicas, which may outlive those of the runners

	mu              sync.Mutex
	mishaps         map[mishap]int // of exchanges
	transferMishaps map[mishap]int
}

// A runnerRequest is a runner's request, kept so that it can be sent more than once.
type runnerRequest struct {
	method string
	path   string // with its query
	header http.Header
	body   []byte
}

func (r runnerRequest) isExchange() bool { return strings.HasSuffix(r.path, protocol.ExchangePath) }

// isTransfer reports whether the request fetches a job's inputs or stores its outputs. No other is a GET or a PUT.
func (r runnerRequest) isTransfer() bool { return r.method != http.MethodPost }

// A replicaReply has the code 0 if none came.
type replicaReply struct {
	code   int
	header http.Header
	body   []byte
}

// replicaKey is the key of a connection's replica in its context.
type replicaKey struct{}

// newProxy only listens, since the replicas need its address before they start.
func newProxy(t *testing.T) *proxy {
	p := &proxy{
		t:               t,
		transport:       &http.Transport{MaxIdleConnsPerHost: 64},
		traps:           &traps{ctx: t.Context()},
		mishaps:         map[mishap]int{},
		transferMishaps: map[mishap]int{},
	}
	p.server = httptest.NewUnstartedServer(p)
	p.server.Config.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		return context.WithValue(ctx, replicaKey{}, rand.IntN(len(p.pair.replicas)))
	}
	t.Cleanup(func() {
		p.server.Close()
		p.sending.Wait()
		p.transport.CloseIdleConnections()
	})
	return p
}

func (p *proxy) url() string { return "http://" + p.server.Listener.Addr().String() }

func (p *proxy) start(pair *pair) {
	p.pair = pair
	p.server.Start()
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the runner has gone
	}
	request := runnerRequest{method: r.Method, path: r.URL.RequestURI(), header: r.Header.Clone(), body: body}
	reply := p.pass(r.Context(), request)
	if reply.code == 0 {
		panic(http.ErrAbortHandler) // closes the connection with no reply
	}
	maps.Copy(w.Header(), reply.header)
	w.WriteHeader(reply.code)
	if len(reply.body) > chunkBytes && rand.IntN(cutOdds) == 0 {
		p.count(request, downloadCut)
		_, _ = w.Write(reply.body[:rand.IntN(len(reply.body))])
		panic(http.ErrAbortHandler)
	}
	_, _ = w.Write(reply.body)
}

// pass takes a request to a replica and brings the reply back, unless something happens on the way.
func (p *proxy) pass(ctx context.Context, request runnerRequest) replicaReply {
	if rand.IntN(mishapOdds) == 0 {
		p.sending.Go(func() { p.sendDuplicate(request) })
	}
	if rand.IntN(mishapOdds) == 0 {
		p.count(request, requestLost)
		return replicaReply{}
	}
	if p.traps.dropsRequest(request) {
		return replicaReply{}
	}

	replica := ctx.Value(replicaKey{}).(int)
	var reply replicaReply
	if request.isExchange() {
		reply = p.sendWithTimeout(replica, request)
	} else {
		reply = p.send(ctx, replica, request)
	}
	if reply.code != http.StatusOK {
		return reply
	}

	if rand.IntN(mishapOdds) == 0 {
		p.count(request, replyLost)
		return replicaReply{}
	}
	if p.traps.dropsReply(request, reply) {
		return replicaReply{}
	}
	return reply
}

// sendDuplicate sends a copy that races with the original, or with the runner's next request, or comes long after both.
func (p *proxy) sendDuplicate(request runnerRequest) {
	longest := []time.Duration{time.Millisecond, 50 * time.Millisecond, 3 * time.Second}[rand.IntN(3)]
	ctx := p.t.Context()
	if !timing.Sleep(ctx, rand.N(longest)) {
		return
	}
	reply := p.send(ctx, rand.IntN(len(p.pair.replicas)), request)
	switch reply.code {
	case http.StatusOK:
		p.count(request, sentAgain)
	case protocol.StatusRefused:
		p.count(request, staleRefused)
	}
}

// sendWithTimeout does not cancel a request that it gives up on, so a frozen replica carries it out when it thaws.
func (p *proxy) sendWithTimeout(replica int, request runnerRequest) replicaReply {
	replied := make(chan replicaReply, 1)
	p.sending.Go(func() { replied <- p.send(p.t.Context(), replica, request) })
	select {
	case reply := <-replied:
		return reply
	case <-time.After(gatewayTimeout):
		p.count(request, timedOut)
		return replicaReply{}
	}
}

func (p *proxy) send(ctx context.Context, replica int, request runnerRequest) replicaReply {
	url := p.pair.replicas[replica].Load().URL + request.path
	outgoing, _ := http.NewRequestWithContext(ctx, request.method, url, bytes.NewReader(request.body)) // the URL is valid
	outgoing.Header = request.header
	outgoing.GetBody = nil // so that the transport hides no failure by trying again

	response, err := p.transport.RoundTrip(outgoing)
	var body []byte
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
	}
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return replicaReply{} // the replica was dead already, so nothing was cut short
	case err != nil:
		p.count(request, connectionCut)
		return replicaReply{}
	}

	switch code := response.StatusCode; {
	case code == http.StatusOK, code == protocol.StatusRefused:
	case request.isTransfer() && code == http.StatusPartialContent:
	case request.isTransfer() && code == http.StatusUnauthorized: // a job's token ends with its attempt
	case code == http.StatusServiceUnavailable:
		p.count(request, unavailable)
	default:
		p.t.Errorf("%s with %.300q: %d %s", request.path, request.body, response.StatusCode, body)
	}
	return replicaReply{code: response.StatusCode, header: response.Header, body: body}
}

// count leaves watches out. They suffer the same, but it is the exchanges that the run must be shown to have hit.
func (p *proxy) count(request runnerRequest, what mishap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case request.isExchange():
		p.mishaps[what]++
	case request.isTransfer():
		p.transferMishaps[what]++
	}
}

func (p *proxy) transferCounts() map[mishap]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.transferMishaps)
}

func (p *proxy) counts() map[mishap]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.mishaps)
}
