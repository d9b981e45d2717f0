package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
)

const image = "localhost/bench:1"

// A server is `batchyard serve` with its own database and namespace.
type server struct {
	bench                     *bench
	cmd                       *exec.Cmd
	address, namespace, dbURL string
}

func (b *bench) newName() string {
	b.made++
	return fmt.Sprintf("bench%d", b.made)
}

func (b *bench) newNamespace() string {
	name := b.newName()
	check(b.stack.CreateNamespace(b.ctx, name))
	return name
}

func (b *bench) sql(databaseURL, statement string) {
	conn := must(pgx.Connect(b.ctx, databaseURL))
	defer conn.Close(b.ctx)
	must(conn.Exec(b.ctx, statement))
}

// serve starts a server whose configuration is the default but for extra.
func (b *bench) serve(extra string) *server {
	s := &server{bench: b, namespace: b.newNamespace()}
	b.sql(b.stack.DatabaseURL, "CREATE DATABASE "+s.namespace)
	database := must(url.Parse(b.stack.DatabaseURL))
	database.Path = "/" + s.namespace
	s.dbURL = database.String()
	s.start(extra)
	return s
}

func (s *server) start(extra string) {
	b := s.bench
	socket := must(net.Listen("tcp", "127.0.0.1:0"))
	s.address = socket.Addr().String()
	check(socket.Close())
	path := b.dir + "/" + s.namespace + ".yaml"
	var notifications string
	if b.receiver != "" {
		notifications = fmt.Sprintf(", notifications: {webhook: %q}", b.receiver)
	}
	check(os.WriteFile(path, fmt.Appendf(nil, "components: [{name: bench, image: %s%s}]\n%s", image, notifications, extra), 0o600))

	s.cmd = exec.CommandContext(b.ctx, b.binary, "serve", "--config", path, "--listen", s.address, "--log-level", "warn",
		"--kubeconfig", b.stack.Kubeconfig, "--namespace", s.namespace, "--profile-listen", b.profile)
	s.cmd.Env, s.cmd.Stderr = append(os.Environ(), "DATABASE_URL="+s.dbURL), os.Stderr
	check(s.cmd.Start())
	b.await("the server to start", func() bool {
		response, err := http.Get("http://" + s.address + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	if b.receiver != "" {
		events := must(http.Get("http://" + s.address + "/api/v1/events"))
		go func() {
			defer events.Body.Close()
			_, _ = io.Copy(io.Discard, events.Body) // until the server stops
		}()
	}
}

func (s *server) stop() {
	_ = s.cmd.Process.Signal(syscall.SIGTERM) // it may have exited already
	_ = s.cmd.Wait()
}

func (b *bench) await(what string, done func() bool) {
	for deadline := time.Now().Add(10 * time.Minute); !done(); time.Sleep(200 * time.Millisecond) {
		if check(b.ctx.Err()); time.Now().After(deadline) {
			check(errors.New("gave up waiting for " + what))
		}
	}
}

func (s *server) call(method, path string, body []byte) []byte {
	response := must(http.DefaultClient.Do(must(http.NewRequestWithContext(s.bench.ctx, method, "http://"+s.address+path, bytes.NewReader(body)))))
	defer response.Body.Close()
	reply := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		check(fmt.Errorf("%s %s: %s", method, path, reply))
	}
	return reply
}

func (s *server) get(path string) []byte { return s.call(http.MethodGet, "/api/v1"+path, nil) }

// submit returns the name of what it submitted.
func (s *server) submit(path string, body []byte) string {
	var reply struct{ Name string }
	check(json.Unmarshal(s.call(http.MethodPost, "/api/v1"+path, body), &reply))
	return reply.Name
}

// awaitSuccess long-polls on a job or a batch.
func (s *server) awaitSuccess(kind, name string) {
	var result api.WaitResult
	check(json.Unmarshal(s.get("/wait?timeout=1h&"+kind+"="+name), &result))
	if result.Result != api.WaitVerdictSatisfied {
		check(fmt.Errorf("%s %s: %s", kind, name, result.Message))
	}
}

var payload = strings.Repeat("0123456789", 10)

// batchOf is a request for n jobs with 100-byte payloads.
func batchOf(n int, rest api.BatchScheduleDescription) []byte {
	for i := range n {
		rest.JobScheduleDescriptions = append(rest.JobScheduleDescriptions, api.JobScheduleDescription{JobID: "job-" + strconv.Itoa(i), Payload: payload})
	}
	return must(json.Marshal(rest))
}

// mebibytes reads a field of the process's status, such as VmRSS.
func (s *server) mebibytes(field string) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))
	return must(strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)) / 1024
}

func timed(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

// medianOf repeats a measurement that is too short to trust once.
func medianOf(times int, measure func() float64) float64 {
	values := make([]float64, times)
	for i := range values {
		values[i] = measure()
	}
	return median(values)
}
