//go:build unix

package runner

// The tests start the test binary again as a runner, and play its server one request at a time.

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

const (
	// overridesVariable makes the test binary a runner. It holds overrides as JSON.
	overridesVariable = protocol.VariablePrefix + "TEST_OVERRIDES"
	// patience is how long a test waits for something that must happen.
	patience = time.Minute
	// spareCacheBytes is small, so that a test can fill the cache.
	spareCacheBytes = 100 << 10
	// untilTerminated ends a script that waits for signals. The shell runs a trap only between commands.
	untilTerminated = "touch ready; while :; do sleep 0.02; done"
)

type overrides struct {
	Timing  timing
	OOMFile string
}

func TestMain(m *testing.M) {
	text, isRunner := os.LookupEnv(overridesVariable)
	if !isRunner {
		os.Exit(m.Run())
	}
	var o overrides
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		panic(err)
	}
	s := settingsFromEnvironment()
	s.timing = o.Timing
	s.spareCacheBytes = spareCacheBytes
	s.oomFiles = []string{o.OOMFile}
	syscall.Umask(0o077)
	if len(os.Args) > 1 && os.Args[1] == protocol.CommandWrap {
		os.Exit(wrap(s, os.Args[2:]))
	}
	os.Exit(run(s))
}

// A pod is a runner, its files and its server. Change timing and cmd before start.
type pod struct {
	t      *testing.T
	dir    string // the runner's working directory, which holds all its files
	timing timing
	cmd    *exec.Cmd
	exited chan struct{}

	server    *httptest.Server
	routes    *http.ServeMux
	exchanges chan *call
	watches   chan *call
}

// A call is a request that waits for the test to answer it.
type call struct {
	t        *testing.T
	request  *http.Request
	body     []byte
	response chan http.HandlerFunc
}

func newPod(t *testing.T) *pod {
	t.Parallel()
	p := &pod{
		t:         t,
		dir:       t.TempDir(),
		timing:    settingsFromEnvironment().timing,
		exited:    make(chan struct{}),
		exchanges: make(chan *call),
		watches:   make(chan *call),
	}
	// On a busy machine, these three would run out in tests that are not about them.
	p.timing.LastExchange = patience
	p.timing.Try = patience
	p.timing.Stall = patience
	p.timing.WatchAfter = time.Millisecond
	p.timing.LogInterval = time.Millisecond

	p.routes = http.NewServeMux()
	p.routes.Handle("POST /components/compute/runner/v1/exchange", p.handOver(p.exchanges))
	p.routes.Handle("POST /components/compute/runner/v1/watch", p.handOver(p.watches))
	p.server = httptest.NewUnstartedServer(p.routes)
	t.Cleanup(p.server.Close)

	p.write("runner-token", "runner-secret\n")
	p.write("report", "")
	p.write("memory.events", "oom 9\noom_kill 2\noom_group_kill 0\n")
	self, err := os.Executable()
	check(t, err)
	p.cmd = exec.Command(self)
	p.cmd.Dir = p.dir
	p.setVariables(
		"PATH="+os.Getenv("PATH"),
		"GORACE=atexit_sleep_ms=0",
		protocol.VariableURL+"=http://"+p.address(),
		protocol.VariableTokenFile+"="+p.path("runner-token"),
		protocol.VariablePod+"=the-pod",
		protocol.VariableNode+"=the-node",
		protocol.VariableJobPayloadFile+"="+p.path("payload"),
		protocol.VariableJobTokenFile+"="+p.path("token"),
		protocol.VariableReportFile+"="+p.path("report"),
		protocol.VariableReportBytes+"=1000",
	)
	return p
}

func startPod(t *testing.T) *pod {
	p := newPod(t)
	p.start()
	return p
}

// address is the server's, less the scheme.
func (p *pod) address() string { return p.server.Listener.Addr().String() + "/components/compute" }

func (p *pod) setVariables(entries ...string) { p.cmd.Env = append(p.cmd.Env, entries...) }

func (p *pod) handOver(calls chan<- *call) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		c := &call{t: p.t, request: r, body: body, response: make(chan http.HandlerFunc, 1)}
		select {
		case calls <- c:
		case <-r.Context().Done():
			return
		}
		select {
		case respond := <-c.response:
			respond(w, r)
		case <-r.Context().Done():
		}
	}
}

func (p *pod) start() {
	p.t.Helper()
	if p.server.URL == "" {
		p.server.Start()
	}
	text, err := json.Marshal(overrides{Timing: p.timing, OOMFile: p.path("memory.events")})
	check(p.t, err)
	p.setVariables(overridesVariable + "=" + string(text))
	log, err := os.Create(p.path("pod.log"))
	check(p.t, err)
	defer log.Close()
	if p.cmd.Stdout == nil {
		p.cmd.Stdout = log
	}
	p.cmd.Stderr = log

	// Every process that the runner starts inherits this pipe, so the pipe ends only when the last of them has.
	allEnded, inherited, err := os.Pipe()
	check(p.t, err)
	defer inherited.Close()
	p.cmd.ExtraFiles = []*os.File{inherited}

	check(p.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	p.t.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		<-p.exited
		p.awaitLastProcess(allEnded)
		if strings.Contains(p.read("pod.log"), "DATA RACE") {
			p.t.Fail()
		}
		if p.t.Failed() {
			p.t.Logf("the pod's log:\n%.4000s", p.read("pod.log"))
		}
	})
}

// awaitLastProcess keeps the pod's folder from being removed while something may still write there.
// A job's shell dies with the runner, but a command that the shell has begun runs to its end.
func (p *pod) awaitLastProcess(allEnded *os.File) {
	defer allEnded.Close()
	if runtime.GOOS != "linux" {
		return // elsewhere the shell does not die with the runner
	}
	check(p.t, allEnded.SetReadDeadline(time.Now().Add(patience)))
	_, err := io.Copy(io.Discard, allEnded)
	if err != nil {
		p.t.Errorf("a job's process has outlived the test: %v", err)
	}
}

func (p *pod) path(name string) string { return filepath.Join(p.dir, name) }

func (p *pod) write(name, text string) {
	p.t.Helper()
	check(p.t, os.WriteFile(p.path(name), []byte(text), 0o755))
}

// read gives "" for a file that does not exist.
func (p *pod) read(name string) string {
	text, _ := os.ReadFile(p.path(name))
	return string(text)
}

func (p *pod) exists(name string) bool {
	_, err := os.Stat(p.path(name))
	return err == nil
}

func (p *pod) awaitFile(name string) {
	p.t.Helper()
	await(p.t, "the file "+name, func() bool { return p.exists(name) })
}

// readPID reads a process id that a job has written.
func (p *pod) readPID(name string) int {
	p.t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(p.read(name)))
	check(p.t, err)
	return pid
}

func (p *pod) lastWord() (word protocol.LastWord) {
	p.t.Helper()
	check(p.t, json.Unmarshal([]byte(p.read("report")), &word))
	return word
}

func (p *pod) signal(signal syscall.Signal) {
	p.t.Helper()
	check(p.t, p.cmd.Process.Signal(signal))
}

func (p *pod) wantExit(code int) {
	p.t.Helper()
	receive(p.t, "the runner's exit", p.exited)
	equal(p.t, "the runner's exit code", p.cmd.ProcessState.ExitCode(), code)
}

func (p *pod) nextExchange() *call {
	p.t.Helper()
	return receive(p.t, "an exchange", p.exchanges)
}

func (p *pod) nextWatch() *call {
	p.t.Helper()
	return receive(p.t, "a watch", p.watches)
}

// give answers the next exchange with the job.
func (p *pod) give(job protocol.Job) {
	p.t.Helper()
	p.nextExchange().reply(protocol.Reply{Job: &job})
}

// handedIn returns the next exchange, which must have a result. Its reply makes the runner ask again.
func (p *pod) handedIn() protocol.Exchange {
	p.t.Helper()
	c := p.nextExchange()
	c.reply(protocol.Reply{})
	exchange := c.exchange()
	if exchange.Result == nil {
		p.t.Fatalf("the exchange has no result: %s", c.body)
	}
	return exchange
}

func (p *pod) run(job protocol.Job) protocol.Result {
	p.t.Helper()
	p.give(job)
	return *p.handedIn().Result
}

// output runs a job that must succeed.
func (p *pod) output(job protocol.Job) string {
	p.t.Helper()
	result := p.run(job)
	wantEnd(p.t, result, protocol.Exited, 0)
	return string(result.Log.Text)
}

func (c *call) exchange() (exchange protocol.Exchange) {
	c.t.Helper()
	check(c.t, json.Unmarshal(c.body, &exchange))
	return exchange
}

func (c *call) watch() (watch protocol.Watch) {
	c.t.Helper()
	check(c.t, json.Unmarshal(c.body, &watch))
	return watch
}

func (c *call) reply(reply any) {
	c.t.Helper()
	text, err := json.Marshal(reply)
	check(c.t, err)
	c.respond(http.StatusOK, string(text))
}

func (c *call) respond(status int, body string) {
	c.response <- func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// hangUp closes the connection with no response.
func (c *call) hangUp() {
	c.response <- func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
}

func jobOf(words ...string) protocol.Job {
	return protocol.Job{Command: words, Token: "job-secret", TimeLimitSeconds: 600, GraceSeconds: 600, LogBytes: 1000}
}

// shell keeps the runner from expanding anything in the script.
func shell(script string) protocol.Job {
	return jobOf("sh", "-c", strings.ReplaceAll(script, "$", "$$"))
}

func wantEnd(t *testing.T, result protocol.Result, ending protocol.Ending, exitCode int32) {
	t.Helper()
	if result.Ending != ending || result.ExitCode != exitCode {
		t.Fatalf("the job ended as %s with %d, want %s with %d\nerror: %s\nlog: %s",
			result.Ending, result.ExitCode, ending, exitCode, result.Error, result.Log.Text)
	}
}

func wantText(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s is %q, want it to have %q", what, got, part)
		}
	}
}

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func receive[V any](t *testing.T, what string, channel <-chan V) (value V) {
	t.Helper()
	select {
	case value = <-channel:
	case <-time.After(patience):
		t.Fatalf("gave up waiting for %s", what)
	}
	return value
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for !holds() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// isGone is false for a process that has ended but is not yet reaped.
func isGone(pid int) bool { return syscall.Kill(pid, 0) != nil }
