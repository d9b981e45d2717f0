// Package cli_test drives the batchyard command as a user would, against a real `batchyard dev`.
package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/batchyard/batchyard/cmd/batchyard/cli"
	"github.com/batchyard/batchyard/internal/localstack/runnerbuild"
)

// Each test that submits has a component of its own, so that @latest and lists see only its work.
var components = []string{
	"default",
	"restarted",
	"run",
	"failures",
	"rows",
	"names",
	"actions",
	"retries",
	"events",
	"refusals",
	"reports",
	"runner",
	"how-to",
	"files",
	"sweeps",
	"newest",
	"quickstart",
	"concepts",
	"readme",
	"older",
	"short-names",
	"narrow",
	"long-reason",
	"side-by-side",
	"short-logs",
	"later",
	"open",
	"open-refusals",
	"schedules",
	"skipped",
	"scheduled-runs",
}

var (
	home string // holds the command, the configuration and dev's directory
	dev  *devServer

	webhookAccepts  atomic.Bool
	webhookAccepted atomic.Int32
)

func TestMain(m *testing.M) {
	// Called through a link by that name, the test binary is the command, and no second binary need be linked.
	if filepath.Base(os.Args[0]) == "batchyard" {
		os.Exit(cli.Main(os.Args[1:]))
	}
	code, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "the tests need `batchyard dev`, which did not start:", err)
		code = 1
	}
	os.Exit(code)
}

func runTests(m *testing.M) (code int, err error) {
	home, err = os.MkdirTemp("", "batchyard-cli-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(home)
	if err := installCommand(); err != nil {
		return 0, err
	}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if webhookAccepts.Load() {
			webhookAccepted.Add(1)
		} else {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer receiver.Close()

	config := "defaultComponent: default\ncomponents:\n"
	for _, name := range components {
		config += fmt.Sprintf("  - {name: %s, image: 'localhost/busybox:1'}\n", name)
	}
	config += fmt.Sprintf("  - {name: webhooks, image: 'localhost/busybox:1', notifications: {webhook: %q}}\n", receiver.URL)
	if err := os.WriteFile(filepath.Join(home, "dev.yaml"), []byte(config), 0o600); err != nil {
		return 0, err
	}
	dev, err = startDev()
	if err != nil {
		return 0, err
	}
	defer func() { dev.signal(syscall.SIGTERM) }()
	return m.Run(), nil
}

// installCommand puts batchyard and its runner on PATH, and keeps the user's own servers and clusters out of the tests' reach.
func installCommand() error {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "BATCHYARD_") || strings.HasPrefix(name, "KUBE") || name == "DATABASE_URL" {
			os.Unsetenv(name)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	os.Setenv("PATH", home+string(os.PathListSeparator)+os.Getenv("PATH"))
	os.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1") // else each command takes a second more
	// These tests are bound by the CPU, and start hundreds of short commands. Collecting garbage less often saves a fifth of each.
	os.Setenv("GOGC", "400")
	if _, err := runnerbuild.Build(context.Background(), home); err != nil {
		return err
	}
	return os.Symlink(self, filepath.Join(home, "batchyard"))
}

type devServer struct {
	*process
	dir string
	env map[string]string
}

// startDev does not wait for it to be up.
func startDev() (*devServer, error) {
	d := &devServer{dir: filepath.Join(home, "state"), env: map[string]string{}}
	var err error
	configFile := filepath.Join(home, "dev.yaml")
	d.process, err = spawn(command{}, "batchyard", "dev", "--dir", d.dir, "--config", configFile, "--listen", "127.0.0.1:0")
	return d, err
}

var firstStart = sync.OnceValue(func() error { return dev.readEnv() })

// awaitDev waits for the shared dev to be up.
func awaitDev(t *testing.T) {
	t.Helper()
	if err := firstStart(); err != nil {
		t.Fatal("the test needs `batchyard dev`, which did not start:", err)
	}
}

// readEnv waits for the file that says that all is up.
func (d *devServer) readEnv() error {
	var text []byte
	var err error
	if !poll(func() bool {
		text, err = os.ReadFile(filepath.Join(d.dir, "env"))
		return err == nil || d.child.Exited()
	}) || err != nil {
		return fmt.Errorf("it wrote no env file:\n%s", d.signal(syscall.SIGTERM).stderr)
	}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		d.env[name] = value
	}
	return nil
}
