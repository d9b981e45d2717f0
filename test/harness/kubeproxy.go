package harness

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
)

// A KubeProxy stands between one replica and the API server, and injects faults.
type KubeProxy struct {
	t        testing.TB
	server   *httptest.Server
	upstream http.Handler
	down     atomic.Bool

	mu      sync.Mutex
	faults  []*Fault
	traffic []*Traffic
	watches []*watch
}

// ProxyKube sends the replica's Kubernetes requests through a new proxy. Call it before Start.
func (e *Env) ProxyKube() *KubeProxy {
	e.T.Helper()
	quiet := log.New(io.Discard, "", 0)
	// The proxy has no rights of its own: the replica's token passes through it.
	upstream := httputil.NewSingleHostReverseProxy(Must(url.Parse(Stack.RESTConfig.Host))(e.T))
	upstream.Transport = Must(rest.TransportFor(rest.AnonymousClientConfig(Stack.RESTConfig)))(e.T)
	upstream.FlushInterval = -1 // pass each event of a watch on at once
	upstream.ErrorLog = quiet

	p := &KubeProxy{t: e.T, upstream: upstream}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.EnableHTTP2 = true
	p.server.Config.ErrorLog = quiet
	p.server.StartTLS()
	e.T.Cleanup(func() {
		e.Stop()
		p.Down()
		p.server.Close()
	})
	e.Options.Cluster = &rest.Config{
		Host:            p.server.URL,
		BearerToken:     Stack.RESTConfig.BearerToken,
		TLSClientConfig: rest.TLSClientConfig{CAData: certificatePEM(p.server)},
	}
	return p
}

func (p *KubeProxy) serve(w http.ResponseWriter, r *http.Request) {
	if p.down.Load() {
		panic(http.ErrAbortHandler)
	}
	stalling := p.countOrStall(r)
	fault := p.takeFault(r)
	switch {
	case fault != nil:
		fault.serve(fault, w, r)
	case stalling != nil:
		p.serveStalled(stalling, w, r)
	case r.URL.Query().Has("watch"):
		p.serveWatch(w, r)
	default:
		p.upstream.ServeHTTP(w, r)
	}
}

func (p *KubeProxy) serveWatch(w http.ResponseWriter, r *http.Request) {
	// The reverse proxy resets a broken stream if its context descends from a server's. EndWatches
	// must end the stream cleanly, so the watch gets a separate context that ends with the request.
	ctx, end := context.WithCancel(context.Background())
	defer end()
	stopFollowingRequest := context.AfterFunc(r.Context(), end)
	defer stopFollowingRequest()

	stream := &watch{ResponseWriter: w, ctx: ctx, end: end}
	p.mu.Lock()
	p.watches = append(p.watches, stream)
	p.mu.Unlock()
	p.upstream.ServeHTTP(stream, r.WithContext(ctx))
}

func (p *KubeProxy) eachWatch(do func(*watch)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, stream := range p.watches {
		do(stream)
	}
}

// EndWatches ends the open watches as an API server does. Their delayed events are lost.
func (p *KubeProxy) EndWatches() { p.eachWatch(func(w *watch) { w.end() }) }

// Down cuts every connection, and every request until Up.
func (p *KubeProxy) Down() {
	p.down.Store(true)
	p.Cut()
}

// Up ends Down.
func (p *KubeProxy) Up() { p.down.Store(false) }

// Cut breaks the open connections.
func (p *KubeProxy) Cut() { p.server.CloseClientConnections() }

// DelayWatches holds back the events of the open watches until ResumeWatches.
func (p *KubeProxy) DelayWatches() { p.eachWatch(func(w *watch) { w.events.shut() }) }

// ResumeWatches delivers the delayed events.
func (p *KubeProxy) ResumeWatches() { p.eachWatch(func(w *watch) { w.events.open() }) }

// A watch is the reply to one watch request, which a test can delay or end.
type watch struct {
	http.ResponseWriter
	ctx    context.Context
	end    context.CancelFunc
	events valve
}

func (w *watch) Write(events []byte) (int, error) {
	if err := w.events.wait(w.ctx); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(events)
}

// Unwrap lets the reverse proxy flush the underlying writer.
func (w *watch) Unwrap() http.ResponseWriter { return w.ResponseWriter }
