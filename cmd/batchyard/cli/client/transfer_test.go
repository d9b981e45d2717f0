package client

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/api"
)

// A scriptedServer stands for one that breaks off at a chosen byte, or that is of an older release.
// test/cli has the same commands against a real one.
type scriptedServer struct {
	t   *testing.T
	mux *http.ServeMux
	url string

	mu   sync.Mutex
	seen []string // what its handlers have noted
}

func newScriptedServer(t *testing.T, limits *api.FileLimits) *scriptedServer {
	s := &scriptedServer{t: t, mux: http.NewServeMux()}
	server := httptest.NewServer(http.StripPrefix("/api/v1", s.mux))
	t.Cleanup(server.Close)
	s.url = server.URL
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		s.note("%s %s", r.Method, r.URL.Path)
		w.WriteHeader(http.StatusNotFound)
		_ = json.NewEncoder(w).Encode(api.Status{Message: "no route " + r.URL.Path})
	})
	s.answer("GET /components", []api.Component{{Name: "other"}, {Name: "compute", Default: true, Files: limits}})
	s.answer("GET /me/latest", api.BatchStatus{Name: "b", BatchType: api.BatchTypeBatch})
	return s
}

func (s *scriptedServer) answer(route string, reply any) {
	s.mux.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(reply) })
}

// note returns how many notes there are.
func (s *scriptedServer) note(format string, args ...any) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = append(s.seen, fmt.Sprintf(format, args...))
	return len(s.seen)
}

func (s *scriptedServer) wantSeen(want ...string) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.seen, want) {
		s.t.Errorf("the server saw %q, want %q", s.seen, want)
	}
}

// run checks a command's exit code, and some of what it prints.
func (s *scriptedServer) run(wantCode int, wantText, stdin string, args ...string) {
	s.t.Helper()
	var output strings.Builder
	root := &cobra.Command{SilenceUsage: true}
	AddCommands(root)
	root.SetArgs(slices.Concat(args[:1], []string{"--server", s.url}, args[1:]))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&output)
	root.SetErr(&output)
	code := 0
	if exit, ok := errors.AsType[*Exit](root.ExecuteContext(s.t.Context())); ok {
		code = exit.Code
	}
	if code != wantCode || !strings.Contains(output.String(), wantText) {
		s.t.Errorf("%q exited with %d, want %d and %q:\n%s", args, code, wantCode, wantText, output.String())
	}
}

func digestOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func folderWith(t *testing.T, files map[string]string) string {
	folder := filepath.Join(t.TempDir(), "in")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

var roomyLimits = &api.FileLimits{Allowed: true, MaxFileBytes: 1 << 20, MaxJobBytes: 1 << 30, MaxJobFiles: 10}

func TestOnlyMissingBytesAreUploadedAndABrokenUploadIsSentAgain(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("x", askFirstBytes)
	s := newScriptedServer(t, roomyLimits)
	s.answer("POST /files/reuse", []api.UploadedFile{{ID: "old", Sha256: digestOf("known")}})
	s.mux.HandleFunc("POST /files", func(w http.ResponseWriter, r *http.Request) {
		switch s.note("%s %d", r.URL.Query().Get("path"), r.ContentLength) {
		case 1:
			_, _ = io.CopyN(io.Discard, r.Body, 100)
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(r.Body)
		if string(body) == large && r.URL.Query().Get("sha256") == digestOf(large) {
			_ = json.NewEncoder(w).Encode(api.UploadedFile{ID: "new"})
		}
	})
	s.mux.HandleFunc("POST /batches", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.note("%s", body)
		_ = json.NewEncoder(w).Encode(api.BatchStatus{Name: "b"})
	})
	s.answer("GET /batches/b/jobs", []api.JobStatus{})

	folder := folderWith(t, map[string]string{"a": large, "b": large, "c": "known"})
	s.run(0, "Uploaded 1 file (256.0 KiB)", "", "run", "--detach", "--file", folder, "--matrix", "k=1", "--", "true")
	s.wantSeen("in/a 262144", "in/a 262144", "in/a 262144", `{"defaultRadixJobComponentConfig":{"args":[],"command":["true"],`+
		`"files":[{"id":"new","path":"in/a"},{"id":"new","path":"in/b"},{"id":"old","path":"in/c"}]},`+
		`"jobScheduleDescriptions":[{"jobId":"k=1","payload":"{\"k\":\"1\"}"}]}`)
}

func TestNothingIsSentThatTheServerWouldRefuseOrIgnore(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, map[string]string{"a": "small", "b": strings.Repeat("x", 1<<20+1)})

	limited := newScriptedServer(t, roomyLimits)
	limited.run(ExitRefused, "b is 1048577 bytes", "", "run", "--file", folder, "--", "true")
	limited.wantSeen()

	closed := newScriptedServer(t, &api.FileLimits{})
	closed.run(ExitRefused, "allowFiles", "", "restart", "@mine", "--file", folder)
	closed.wantSeen()

	old := newScriptedServer(t, nil)
	old.run(ExitRefused, "too old", "", "run", "--file", folder, "--", "true")
	old.run(ExitRefused, "too old", "", "run", "--outputs", "--", "true")
	old.run(ExitRefused, "too old", "", "run", "--after", "@mine", "--dependency-rule", "ended", "--", "true")
	old.run(ExitRefused, "too old", "", "copy", "@mine", "--upstream")
	old.run(ExitRefused, "too old", "jobScheduleDescriptions: [{outputs: true}]", "submit", "-")
	old.wantSeen()
}

func TestABrokenDownloadGoesOnWhereItWasAndSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	const text = "0123456789"
	s := newScriptedServer(t, roomyLimits)
	s.answer("GET /batches/b/jobs", []api.JobStatus{
		{Name: "b-j", JobID: "../up", Index: new(int32(0)), Attempt: 2, Phase: api.PhaseFailed, OutputError: "big.bin is too large."},
	})
	s.answer("GET /jobs/b-j/files", []api.OutputFile{{Path: "a/b", Size: int64(len(text)), Sha256: digestOf(text)}})
	s.mux.HandleFunc("GET /jobs/b-j/file", func(w http.ResponseWriter, r *http.Request) {
		switch s.note("attempt %s %s", r.URL.Query().Get("attempt"), r.Header.Get("Range")) {
		case 1: // a replica dies
			_, _ = io.WriteString(w, text[:3])
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		case 2: // a proxy ignores the range, and ends a cut reply as if it were whole
			_, _ = io.WriteString(w, text[:6])
		default:
			w.Header().Set("ETag", `"`+digestOf(text)+`"`)
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
		}
	})

	out := t.TempDir()
	s.run(ExitFailed, "warning: job ../up: big.bin is too large.", "", "download", "@mine", "--to", out)
	s.wantSeen("attempt 2 ", "attempt 2 bytes=3-", "attempt 2 bytes=6-")
	if got, err := os.ReadFile(filepath.Join(out, "0/a/b")); string(got) != text {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestResultsShowParametersAndOutputErrors(t *testing.T) {
	t.Parallel()
	s := newScriptedServer(t, roomyLimits)
	s.answer("GET /batches/b/results", api.JobResult{Name: "j", Payload: `{"site":"north","n":1}`, OutputError: "a is lost."})
	s.run(0, "site=north n=1", "", "results", "@mine")
	s.run(0, "warning: the outputs of job j: a is lost.", "", "results", "@mine")
	s.run(0, "peakMemoryBytes,outputError\n,,,,,j,,,,a is lost.\n", "", "results", "@mine", "--no-payload", "--sort", "n", "-o", "csv")
}

func TestParametersMoveNoReleasedColumnOfTheResults(t *testing.T) {
	t.Parallel()
	s := newScriptedServer(t, roomyLimits)
	s.answer("GET /batches/b/results", api.JobResult{Payload: `{"n":1}`})
	s.run(0, "INDEX  ID  PHASE  REASON  METRICS  RESULT  PARAMETERS", "", "results", "@mine")
}

func TestADryRunOfManyJobsAsksForFewOfTheirSharedFiles(t *testing.T) {
	t.Parallel()
	s := newScriptedServer(t, roomyLimits)
	s.mux.HandleFunc("POST /batches", func(w http.ResponseWriter, r *http.Request) {
		var request api.BatchScheduleDescription
		_ = json.NewDecoder(r.Body).Decode(&request)
		s.note("%d files", len(request.DefaultRadixJobComponentConfig.Files))
		_ = json.NewEncoder(w).Encode(api.BatchStatus{Name: "b"})
	})

	folder := folderWith(t, map[string]string{"a": "", "b": "", "c": ""})
	s.run(0, "It sends 3 files", "", "run", "--dry-run", "--file", folder, "--count", "1000", "--", "true")
	s.run(0, "It sends 3 files", "", "run", "--dry-run", "--file", folder, "--count", "50000", "--", "true")
	s.run(0, "leave out 2 shared files", "", "run", "--dry-run", "-o", "json", "--file", folder, "--count", "100000", "--", "true")
	s.wantSeen("3 files", "2 files", "1 files")
}
