package harness

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// A Match picks the requests that a fault applies to.
type Match func(*http.Request) bool

// Creates matches the creates of a resource, such as "jobs".
func Creates(resource string) Match {
	return func(r *http.Request) bool {
		return r.Method == http.MethodPost && path.Base(r.URL.Path) == resource
	}
}

// Rewatches matches a watch that takes up where an earlier one of the resource left off.
func Rewatches(resource string) Match {
	return func(r *http.Request) bool {
		query := r.URL.Query()
		resumesWatch := query.Has("watch") && !query.Has("sendInitialEvents")
		return resumesWatch && path.Base(r.URL.Path) == resource
	}
}

// A Fault applies to one request: the next that matches, and that no earlier fault takes.
type Fault struct {
	t        testing.TB
	match    Match
	serve    faultHandler
	taken    bool        // a request has matched; guarded by the proxy's mutex
	happened atomic.Bool // serve has done what Await waits for
}

// A faultHandler serves the request that a fault has taken, and sets the fault's happened.
type faultHandler func(*Fault, http.ResponseWriter, *http.Request)

// Await waits until the fault has happened.
func (f *Fault) Await() {
	f.t.Helper()
	Await(f.t, "a request to meet its fault", f.happened.Load, func(happened bool) bool { return happened })
}

func (p *KubeProxy) inject(match Match, serve faultHandler) *Fault {
	f := &Fault{t: p.t, match: match, serve: serve}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, f)
	return f
}

// takeFault uses up the first fault that matches the request. It returns nil if there is none.
func (p *KubeProxy) takeFault(r *http.Request) *Fault {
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

// Answer replies to a request with an error. The API server never sees the request.
func (p *KubeProxy) Answer(match Match, answer *apierrors.StatusError) *Fault {
	return p.inject(match, func(f *Fault, w http.ResponseWriter, _ *http.Request) {
		writeStatus(w, answer)
		f.happened.Store(true)
	})
}

// PassThenAnswer lets a request take effect, and then gives the answer. With a nil answer it never replies.
func (p *KubeProxy) PassThenAnswer(match Match, answer *apierrors.StatusError) *Fault {
	return p.inject(match, func(f *Fault, w http.ResponseWriter, r *http.Request) {
		p.upstream.ServeHTTP(httptest.NewRecorder(), r)
		f.happened.Store(true)
		answerOrHang(w, r, answer)
	})
}

// A Held request is delayed on its way to the API server. It can arrive long after its sender gave up.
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
		held.request.Body = io.NopCloser(bytes.NewReader(body))
		held.request.URL.RawQuery = "" // the query holds the sender's time-out
		f.happened.Store(true)
		answerOrHang(w, r, answer)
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

// answerOrHang gives the answer. If that is nil, it stays silent until the sender gives up.
func answerOrHang(w http.ResponseWriter, r *http.Request, answer *apierrors.StatusError) {
	if answer == nil {
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	}
	writeStatus(w, answer)
}

// writeStatus sends an error in the form that the API server does.
func writeStatus(w http.ResponseWriter, answer *apierrors.StatusError) {
	status := answer.ErrStatus
	status.Kind = "Status"
	status.APIVersion = "v1"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status) // the caller may have gone
}
