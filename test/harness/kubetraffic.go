package harness

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync/atomic"
	"testing"
)

// Lists matches the lists of a resource, such as "pods", but not its watches.
func Lists(resource string) Match {
	return func(r *http.Request) bool {
		isRead := r.Method == http.MethodGet && !r.URL.Query().Has("watch")
		return isRead && path.Base(r.URL.Path) == resource
	}
}

// Gets matches the reads of one object of a resource.
func Gets(resource string) Match {
	return func(r *http.Request) bool {
		return r.Method == http.MethodGet && path.Base(path.Dir(r.URL.Path)) == resource
	}
}

// WithBody narrows a match to the requests whose body holds the text.
func (m Match) WithBody(text string) Match {
	return func(r *http.Request) bool {
		if !m(r) {
			return false
		}
		body, err := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		return err == nil && bytes.Contains(body, []byte(text))
	}
}

// Traffic is all the requests that match, from some moment on. A Fault, in contrast, takes only one.
type Traffic struct {
	t       testing.TB
	match   Match
	count   atomic.Int64
	replies *valve // nil if the requests are only counted
}

// Count counts the requests that match, from now on.
func (p *KubeProxy) Count(match Match) *Traffic {
	return p.follow(&Traffic{t: p.t, match: match})
}

// Stall lets the requests that match take effect, but holds their replies back until Resume.
// A request is counted once the API server has answered it.
func (p *KubeProxy) Stall(match Match) *Traffic {
	traffic := &Traffic{t: p.t, match: match, replies: new(valve)}
	traffic.replies.shut()
	return p.follow(traffic)
}

// Resume ends Stall. The count goes on.
func (t *Traffic) Resume() { t.replies.open() }

// Requests is how many there have been.
func (t *Traffic) Requests() int { return int(t.count.Load()) }

// Await waits until there have been at least that many requests.
func (t *Traffic) Await(requests int) {
	t.t.Helper()
	Await(t.t, JSON(requests)+" requests", t.Requests, func(got int) bool { return got >= requests })
}

func (p *KubeProxy) follow(traffic *Traffic) *Traffic {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traffic = append(p.traffic, traffic)
	return traffic
}

// countOrStall counts the request wherever it matches, and returns the Traffic that stalls it, if any.
func (p *KubeProxy) countOrStall(r *http.Request) (stalling *Traffic) {
	p.mu.Lock()
	followed := slices.Clone(p.traffic)
	p.mu.Unlock()
	for _, traffic := range followed {
		if !traffic.match(r) {
			continue
		}
		if traffic.replies == nil {
			traffic.count.Add(1)
		} else {
			stalling = traffic
		}
	}
	return stalling
}

func (p *KubeProxy) serveStalled(traffic *Traffic, w http.ResponseWriter, r *http.Request) {
	reply := httptest.NewRecorder()
	p.upstream.ServeHTTP(reply, r)
	traffic.count.Add(1)
	if err := traffic.replies.wait(r.Context()); err != nil {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w) // the caller may have gone
}
