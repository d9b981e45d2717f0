//go:build linux

package main

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/batchyard/batchyard/internal/localstack/runnerbuild"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// install builds the runner, has it install itself under a strict umask, and returns the directory.
func install(t *testing.T) string {
	t.Helper()
	built, err := runnerbuild.Build(t.Context(), t.TempDir())
	check(t, err)
	dir := t.TempDir()
	// An init container can run twice.
	output, err := exec.Command("sh", "-c", `umask 077; "$0" install "$1" && "$0" install "$1"`, built, dir).CombinedOutput()
	if err != nil {
		t.Fatalf("install: %v\n%s", err, output)
	}
	return dir
}

func TestRunnerLinksNothingOfTheServer(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	check(t, err)
	allowed := regexp.MustCompile(`^(golang.org/x/sys/|github.com/batchyard/batchyard/(internal/runner|cmd/batchyard-runner))`)
	for dependency := range strings.FieldsSeq(string(output)) {
		if !allowed.MatchString(dependency) {
			t.Errorf("the runner links %s", dependency)
		}
	}
}

func TestInstalledRunnerIsSmallStaticAndOpenToAnyUser(t *testing.T) {
	dir := install(t)
	path := filepath.Join(dir, protocol.ProgramName)
	info, err := os.Stat(path)
	check(t, err)
	if info.Size() >= 15_000_000 || info.Mode() != 0o755 {
		t.Errorf("it has %d bytes and the mode %s", info.Size(), info.Mode())
	}
	program, err := elf.Open(path)
	check(t, err)
	defer program.Close()
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			t.Error("it needs shared libraries")
		}
	}

	// Both are empty on a machine that keeps its certificates elsewhere.
	original, _ := os.ReadFile("/etc/ssl/certs/ca-certificates.crt")
	copied, _ := os.ReadFile(filepath.Join(dir, "ca-certificates.crt"))
	if !bytes.Equal(copied, original) {
		t.Errorf("it copied %d bytes of certificates, want %d", len(copied), len(original))
	}
}

func TestMistakesInTheArgumentsAreExplained(t *testing.T) {
	path := filepath.Join(install(t), protocol.ProgramName)
	missing := filepath.Join(t.TempDir(), "missing")
	for want, args := range map[string][]string{
		"install DIRECTORY":                 {"install"},
		"copy this program into " + missing: {"install", missing},
	} {
		output, err := exec.Command(path, args...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%v: got %v and %q, want a failure with %q", args, err, output, want)
		}
	}
}

// This is the worst case: TLS, and the largest payload and log. The server's certificate is only in the installed bundle.
func TestInstalledRunnerStaysUnder20MiB(t *testing.T) {
	const jobs = 30
	dir := install(t)
	job, err := json.Marshal(protocol.Reply{Job: &protocol.Job{
		Command:  []string{"sh", "-c", "cat payload payload; grep VmHWM /proc/$PPID/status >report"},
		Payload:  make([]byte, 1<<20),
		LogBytes: protocol.MaxLogBytes,
	}})
	check(t, err)
	var lastReport atomic.Pointer[[]byte]
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var exchange protocol.Exchange
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.Path == protocol.WatchPath:
			<-r.Context().Done()
		case json.Unmarshal(body, &exchange) != nil:
			w.WriteHeader(protocol.StatusRefused)
		case exchange.Number <= jobs:
			_, _ = w.Write(job)
		default:
			lastReport.Store(&exchange.Result.Report)
			_ = json.NewEncoder(w).Encode(protocol.Reply{Exit: true})
		}
	}))
	defer server.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	bundle, _ := os.ReadFile(filepath.Join(dir, "ca-certificates.crt"))
	check(t, os.WriteFile(filepath.Join(dir, "ca-certificates.crt"), append(bundle, certificate...), 0o644))

	cmd := exec.CommandContext(t.Context(), filepath.Join(dir, protocol.ProgramName), protocol.CommandRun)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"GOGC=off", // meant for the job
		protocol.VariableURL + "=" + server.URL,
		protocol.VariableTokenFile + "=" + os.DevNull,
		protocol.VariableJobPayloadFile + "=payload",
		protocol.VariableJobTokenFile + "=token",
		protocol.VariableReportFile + "=report",
	}
	check(t, cmd.Run())

	kibibytes, err := strconv.Atoi(string(regexp.MustCompile(`\d+`).Find(*lastReport.Load())))
	check(t, err)
	t.Logf("its peak resident memory is %d KiB", kibibytes)
	if kibibytes >= 20<<10 {
		t.Error("that is too much")
	}
}
