//go:build web

package web_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

// A link is the network between a browser and the server. A test can slow it, cut it and watch it.
type link struct {
	*httptest.Server
	t        *testing.T
	posts    atomic.Int32 // how many the server has answered
	openLogs atomic.Int32
	down     atomic.Bool
	// losesReplies makes the link drop the reply to each POST, after the server has acted on it.
	losesReplies atomic.Bool
	// underMaintenance makes the link answer every request with a page of its own.
	underMaintenance atomic.Bool
	held             sync.RWMutex // locked while the replies to POSTs are held back
	stalled          sync.RWMutex // locked while no request gets through
}

func newLink(t *testing.T, e *harness.Env) *link {
	t.Helper()
	l := &link{t: t}
	proxy := httputil.NewSingleHostReverseProxy(harness.Must(url.Parse(e.URL))(t))
	proxy.FlushInterval = -1
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ModifyResponse = l.passReply
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if l.down.Load() {
			panic(http.ErrAbortHandler)
		}
		if l.underMaintenance.Load() {
			_, _ = io.WriteString(w, "<h1>Back soon</h1>")
			return
		}
		l.awaitEndOfStall()
		if strings.HasSuffix(r.URL.Path, "/log") {
			l.openLogs.Add(1)
			defer l.openLogs.Add(-1)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		l.cut()
		l.Close()
	})
	return l
}

func (l *link) passReply(reply *http.Response) error {
	if reply.Request.Method != http.MethodPost {
		return nil
	}
	l.posts.Add(1)
	l.held.RLock()
	defer l.held.RUnlock()
	if l.losesReplies.Load() {
		return io.ErrUnexpectedEOF // which the proxy answers with 502, as an ingress would
	}
	return nil
}

// holdReplies keeps the replies to POSTs from the browser until they are released.
func (l *link) holdReplies() (release func()) {
	l.held.Lock()
	release = sync.OnceFunc(l.held.Unlock)
	l.t.Cleanup(release)
	return release
}

// stall keeps all requests from the server until they are released.
func (l *link) stall() (release func()) {
	l.stalled.Lock()
	release = sync.OnceFunc(l.stalled.Unlock)
	l.t.Cleanup(release)
	return release
}

func (l *link) awaitEndOfStall() {
	l.stalled.RLock()
	defer l.stalled.RUnlock()
}

func (l *link) cut() {
	l.down.Store(true)
	l.CloseClientConnections()
}

func (l *link) restore() { l.down.Store(false) }

func (l *link) awaitPosts(want int32) {
	l.t.Helper()
	harness.Await(l.t, "the server to answer a POST", l.posts.Load, func(got int32) bool { return got >= want })
}

func (l *link) awaitNoOpenLog() {
	l.t.Helper()
	harness.Await(l.t, "the log's stream to close", l.openLogs.Load, func(open int32) bool { return open == 0 })
}
