package scenarios_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

// A logLink carries requests for logs, and can be cut. Unless cutWith is set, a
// cut ends the reply cleanly, as the API server does when it loses the node.
type logLink struct {
	cutWith error
	down    atomic.Bool
	// The next reply ends after this many bytes, unless it is 0.
	cutNextAfter atomic.Int64

	mu   sync.Mutex
	open []*cuttableBody
}

type linkTransport struct {
	link *logLink
	next http.RoundTripper
}

func (l *logLink) wrap(next http.RoundTripper) http.RoundTripper { return linkTransport{l, next} }

func (t linkTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if !strings.HasPrefix(path.Base(r.URL.Path), "log") {
		return t.next.RoundTrip(r)
	}
	if t.link.down.Load() {
		return nil, errors.New("no route to the node")
	}
	reply, err := t.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	body := &cuttableBody{Closer: reply.Body, reader: reply.Body, cutWith: t.link.cutWith}
	if limit := t.link.cutNextAfter.Swap(0); limit > 0 {
		body.reader = io.LimitReader(reply.Body, limit)
	}
	reply.Body = body
	t.link.mu.Lock()
	defer t.link.mu.Unlock()
	t.link.open = append(t.link.open, body)
	return reply, nil
}

// cut ends the open replies. It first waits for one that has not been cut.
func (l *logLink) cut(t *testing.T) {
	t.Helper()
	take := func() []*cuttableBody {
		l.mu.Lock()
		defer l.mu.Unlock()
		open := l.open
		l.open = nil
		return open
	}
	for _, body := range harness.Await(t, "a request for a log", take, func(open []*cuttableBody) bool { return len(open) > 0 }) {
		body.isCut.Store(true)
		body.Close()
	}
}

type cuttableBody struct {
	io.Closer
	reader  io.Reader
	cutWith error
	isCut   atomic.Bool
}

func (b *cuttableBody) Read(buffer []byte) (int, error) {
	n, err := b.reader.Read(buffer)
	if !b.isCut.Load() {
		return n, err
	}
	if b.cutWith != nil {
		return 0, b.cutWith
	}
	return 0, io.EOF
}

// A logRig has a leader, and a second replica that reads logs through a link.
type logRig struct {
	*harness.Env
	share    harness.Share
	link     *logLink
	follower *harness.Env
}

func newLogRig(t *testing.T, configLines ...string) logRig {
	r := logRig{share: harness.NewShare(t), link: new(logLink)}
	r.Env = harness.New(t, r.share.Config(configLines...))
	harness.Await(t, "a leader", r.Log, func(log string) bool { return strings.Contains(log, "took the lease") })
	r.follower = r.Replica()
	r.follower.Options.Cluster.Wrap(r.link.wrap)
	r.follower.Start()
	return r
}

// talk repeats its lines, so that a place in its log cannot be told from the text alone.
const talk = `echo first; echo same; echo same
	until [ -e /share/more ]; do sleep 0.2; done; echo same; echo same
	` + harness.UntilFinish + `echo same; echo last`

// startTalking returns once the job has written its first three lines.
func (r logRig) startTalking() (job string) {
	r.T.Helper()
	job = r.SubmitJob(harness.Shell(talk)).Name
	r.awaitLiveLog(job, "first\nsame\nsame\n")
	return job
}

func (r logRig) awaitLiveLog(job, want string) {
	r.T.Helper()
	read := func() string { return string(r.Get("/jobs/" + job + "/logs").Body) }
	harness.Await(r.T, "the live log", read, func(log string) bool { return log == want })
}

func expectNext(t *testing.T, stream io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if n, err := io.ReadFull(stream, got); string(got) != want {
		t.Fatalf("the stream went on with %q (%v), want %q", got[:n], err, want)
	}
}

func expectRest(t *testing.T, stream io.Reader, want string) {
	t.Helper()
	if got, err := io.ReadAll(stream); string(got) != want || err != nil {
		t.Fatalf("the stream ended with %q (%v), want %q", got, err, want)
	}
}

func TestFollowedLogResumesWhenTheLinkToItsNodeIsCut(t *testing.T) {
	t.Parallel()
	r := newLogRig(t)
	job := r.startTalking()
	var streams []io.Reader
	for query, start := range map[string]string{"": "first\nsame\nsame\n", "&tail=1": "same\n", "&tail=0": ""} {
		stream := openStream(t, r.follower.URL+"/api/v1/jobs/"+job+"/logs?follow"+query).Body
		expectNext(t, stream, start)
		streams = append(streams, stream)
	}

	r.link.cut(t)
	r.share.Touch("more")
	for _, stream := range streams {
		expectNext(t, stream, "same\nsame\n")
	}
	r.link.cut(t)
	r.share.Finish()

	for _, stream := range streams {
		expectRest(t, stream, "same\nlast\n")
	}
}

func TestLogThatIsCutPartWayIsReadWhole(t *testing.T) {
	t.Parallel()
	r := newLogRig(t)
	job := r.SubmitJob(harness.Shell(`for n in 1 2 3 4 5 6; do echo "blåbær $n"; sleep 0.01; done; ` + harness.UntilFinish)).Name
	want := ""
	for n := 1; n <= 6; n++ {
		want += fmt.Sprintf("blåbær %d\n", n)
	}
	r.awaitLiveLog(job, want)

	// The cuts fall within a timestamp, within a character, within a line, and between two lines.
	for _, place := range []int64{10, 34, 38, 42, 50} {
		r.link.cutNextAfter.Store(place)
		expectLog(t, r.follower, job, "", want)
	}
}

func TestFollowedLogNeverEndsCleanlyWithoutItsEnd(t *testing.T) {
	t.Parallel()
	for name, jobEnds := range map[string]bool{"the job goes on": false, "the job ends meanwhile": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newLogRig(t)
			job := r.startTalking()
			stream := openStream(t, r.follower.URL+"/api/v1/jobs/"+job+"/logs?follow").Body
			expectNext(t, stream, "first\nsame\nsame\n")

			r.link.down.Store(true)
			r.link.cut(t)
			if jobEnds {
				r.share.Touch("more")
				r.share.Finish()
				r.AwaitStatus(job, api.StateSucceeded)
			}

			// The rest comes from the store, unless the server has given up on the node before it is there.
			rest, err := io.ReadAll(stream)
			whole := err == nil && string(rest) == "same\nsame\nsame\nlast\n"
			brokenOff := errors.Is(err, io.ErrUnexpectedEOF) && len(rest) == 0
			if !whole && !brokenOff {
				t.Errorf("the stream ended with %q (%v)", rest, err)
			}
		})
	}
}
