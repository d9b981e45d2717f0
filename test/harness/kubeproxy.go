package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"sync"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
	watches []*watch
}

// ProxyKube sends the replica's Kubernetes requests through a new proxy. Call it before Start.
func (e *Env) ProxyKube() *KubeProxy {
	e.T.Helper()
	quiet := log.New(io.Discard, "", 0)
	// The proxy has no rights of its own: the replica's token passes through it.
	upstream := httputil.NewSingleHostReverseProxy(Must(url.Parse(Stack.RESTConfig.Host))(e.T))
	upstream.Transport = Must(rest.TransportFor(rest.AnonymousClientConfig(Stack.RESTConfig)))(e.T)
	upstream.FlushInterval, upstream.ErrorLog = -1, quiet

	p := &KubeProxy{t: e.T, upstream: upstream}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, quiet
	p.server.StartTLS()
	e.T.Cleanup(func() {
		e.Stop()
		p.Down()
		p.server.Close()
	})
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	e.Options.Cluster = &rest.Config{Host: p.server.URL, BearerToken: Stack.RESTConfig.BearerToken, TLSClientConfig: rest.TLSClientConfig{CAData: authority}}
	return p
}

func (p *KubeProxy) serve(w http.ResponseWriter, r *http.Request) {
	if p.down.Load() {
		panic(http.ErrAbortHandler)
	}
	switch fault := p.faultFor(r); {
	case fault != nil:
		fault.serve(w, r)
	case r.URL.Query().Has("watch"):
		p.serveWatch(w, r)
	default:
		p.upstream.ServeHTTP(w, r)
	}
}

func (p *KubeProxy) serveWatch(w http.ResponseWriter, r *http.Request) {
	// Outside a server's context, the reverse proxy ends a broken stream without resetting it.
	ctx, end := context.WithCancel(context.Background())
	defer end()
	defer context.AfterFunc(r.Context(), end)()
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

func (w *watch) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// A Match picks the requests that a fault applies to.
type Match func(*http.Request) bool

// Creates matches the creates of a resource, such as "jobs".
func Creates(resource string) Match {
	return func(r *http.Request) bool { return r.Method == http.MethodPost && path.Base(r.URL.Path) == resource }
}

// Rewatches matches a watch that takes up where an earlier one of the resource left off.
func Rewatches(resource string) Match {
	return func(r *http.Request) bool {
		return r.URL.Query().Has("watch") && !r.URL.Query().Has("sendInitialEvents") && path.Base(r.URL.Path) == resource
	}
}

// A Fault applies to the next request that matches, once earlier faults have had theirs.
type Fault struct {
	t      testing.TB
	match  Match
	serve  http.HandlerFunc
	taken  bool // guarded by the proxy's mutex
	struck atomic.Bool
}

// Await waits until the fault has happened.
func (f *Fault) Await() {
	f.t.Helper()
	Await(f.t, "a request to meet its fault", f.struck.Load, func(struck bool) bool { return struck })
}

func (p *KubeProxy) inject(match Match, serve func(*Fault, http.ResponseWriter, *http.Request)) *Fault {
	f := &Fault{t: p.t, match: match}
	f.serve = func(w http.ResponseWriter, r *http.Request) { serve(f, w, r) }
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, f)
	return f
}

func (p *KubeProxy) faultFor(r *http.Request) *Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.faults {
		if !f.taken && f.match(r) {
			f.taken = true
			return f
		}
	}
	return nil
}

// Answer refuses a request, which the API server never sees.
func (p *KubeProxy) Answer(match Match, answer *apierrors.StatusError) *Fault {
	return p.inject(match, func(f *Fault, w http.ResponseWriter, _ *http.Request) {
		writeStatus(w, answer)
		f.struck.Store(true)
	})
}

// PassThenAnswer lets a request take effect, and then gives the answer. With a nil answer it never replies.
func (p *KubeProxy) PassThenAnswer(match Match, answer *apierrors.StatusError) *Fault {
	return p.inject(match, func(f *Fault, w http.ResponseWriter, r *http.Request) {
		p.upstream.ServeHTTP(httptest.NewRecorder(), r)
		if f.struck.Store(true); answer == nil {
			<-r.Context().Done()
			panic(http.ErrAbortHandler)
		}
		writeStatus(w, answer)
	})
}

// A Held request is on its way to the API server, however long ago its sender gave up.
type Held struct {
	*Fault
	upstream http.Handler
	request  *http.Request
}

// Hold keeps a request back until Land. Its sender gets the answer, or no reply if that is nil.
func (p *KubeProxy) Hold(match Match, answer *apierrors.StatusError) *Held {
	held := &Held{upstream: p.upstream}
	held.Fault = p.inject(match, func(f *Fault, w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			p.t.Errorf("read the request to hold: %v", err)
		}
		held.request = r.Clone(p.t.Context())
		held.request.Body, held.request.URL.RawQuery = io.NopCloser(bytes.NewReader(body)), "" // without its deadline
		if f.struck.Store(true); answer == nil {
			<-r.Context().Done()
			panic(http.ErrAbortHandler)
		}
		writeStatus(w, answer)
	})
	return held
}

// Land delivers the request, and returns the API server's status code.
func (h *Held) Land() int {
	h.t.Helper()
	h.Await()
	reply := httptest.NewRecorder()
	h.upstream.ServeHTTP(reply, h.request)
	return reply.Code
}

func writeStatus(w http.ResponseWriter, answer *apierrors.StatusError) {
	status := answer.ErrStatus
	status.Kind, status.APIVersion = "Status", "v1"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // the caller may have gone
}
