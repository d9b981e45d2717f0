//go:build unix

package runner

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// A fileServer answers a pod's requests for files by itself, unless a test takes one over.
type fileServer struct {
	mu       sync.Mutex
	staging  protocol.Staging
	pages    []protocol.UpstreamPage
	inputs   map[string]string // by id
	outputs  map[string]string // by path
	requests map[string]int    // by subject
	faults   map[string][]http.HandlerFunc
}

// serveFiles gives the pod a folder for files, and its server the routes for them.
//
// A request's subject is the id of its input, the path of its output, or else "staging" or "upstream".
func (p *pod) serveFiles() *fileServer {
	check(p.t, os.Mkdir(p.path("files"), 0o777))
	p.setVariables(protocol.VariableFilesDirectory+"="+p.path("files"), "POD="+p.dir)
	s := &fileServer{
		inputs:   map[string]string{},
		outputs:  map[string]string{},
		requests: map[string]int{},
		faults:   map[string][]http.HandlerFunc{},
	}
	const base = " /components/compute"
	p.routes.Handle("POST"+base+protocol.StagingPath, s.route(s.serveStaging))
	p.routes.Handle("GET"+base+protocol.UpstreamPath, s.route(s.servePage))
	p.routes.Handle("GET"+base+protocol.InputPath, s.route(s.serveInput))
	p.routes.Handle("PUT"+base+protocol.OutputPath, s.route(s.storeOutput))
	return s
}

func (s *fileServer) route(usual http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer job-secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		subject := r.URL.Query().Get("id") + r.URL.Query().Get("path")
		if subject == "" {
			subject = r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]
		}
		handler := usual
		s.mu.Lock()
		s.requests[subject]++
		if faults := s.faults[subject]; len(faults) > 0 {
			handler = faults[0]
			s.faults[subject] = faults[1:]
		}
		s.mu.Unlock()
		handler(w, r)
	}
}

func (s *fileServer) serveStaging(w http.ResponseWriter, r *http.Request) {
	var request protocol.StagingRequest
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.Process == "" {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = json.NewEncoder(w).Encode(s.staging)
}

// servePage indents its JSON, which must not reach the results file.
func (s *fileServer) servePage(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Query().Get("cursor"), "page &"))
	s.mu.Lock()
	defer s.mu.Unlock()
	page := s.pages[number]
	if number+1 < len(s.pages) {
		page.Next = fmt.Sprint("page &", number+1)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(page)
}

func (s *fileServer) serveInput(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	text := s.inputs[r.URL.Query().Get("id")]
	s.mu.Unlock()
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
}

func (s *fileServer) storeOutput(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.ContentLength != int64(len(body)) || digestOf(string(body)) != r.URL.Query().Get("sha256") {
		w.WriteHeader(protocol.StatusWrongDigest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outputs[r.URL.Query().Get("path")] = string(body)
}

func digestOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// input offers a file, whose id is its path. One that begins with #! is executable.
func (s *fileServer) input(path, text string) protocol.Input {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inputs[path] = text
	return protocol.Input{Path: path, ID: path, SHA256: digestOf(text), Executable: strings.HasPrefix(text, "#!")}
}

func (s *fileServer) setUpstream(pages ...protocol.UpstreamPage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages = pages
}

// takeOver has these handlers answer the next requests for a subject, one each.
func (s *fileServer) takeOver(subject string, handlers ...http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[subject] = handlers
}

// failAlways answers more requests for a subject than a test has time for.
func (s *fileServer) failAlways(subject string, handler http.HandlerFunc) {
	s.takeOver(subject, slices.Repeat([]http.HandlerFunc{handler}, 1000)...)
}

// hold leaves the next request for a subject unanswered. The channel is closed when it has come.
func (s *fileServer) hold(subject string) <-chan struct{} {
	arrived := make(chan struct{})
	s.takeOver(subject, func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		freeze(w, r)
	})
	return arrived
}

func (s *fileServer) count(subject string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[subject]
}

// takeOutputs returns what has been stored since it was last called.
func (s *fileServer) takeOutputs() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	outputs := maps.Clone(s.outputs)
	clear(s.outputs)
	return outputs
}

func freeze(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice that the client has gone
	<-r.Context().Done()
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// sendPart promises more than it sends, and leaves the rest to then.
func sendPart(part string, then http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(part)+1))
		_, _ = io.WriteString(w, part)
		_ = http.NewResponseController(w).Flush()
		then(w, r)
	}
}

func withFiles(job protocol.Job, files ...protocol.Input) protocol.Job {
	job.Staging = &protocol.Staging{Files: files}
	return job
}

func roomyLimits() *protocol.OutputLimits {
	return &protocol.OutputLimits{FileBytes: 1 << 30, TotalBytes: 10 << 30, Files: 10_000}
}

// writing runs the script in the output folder. $POD is the runner's own directory.
func writing(script string) protocol.Job {
	job := shell("cd $BATCHYARD_OUTPUT_DIR; " + script)
	job.Staging = &protocol.Staging{Outputs: roomyLimits()}
	return job
}
