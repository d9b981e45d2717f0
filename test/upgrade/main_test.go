//go:build upgrade

// Package upgrade_test runs the last release's binary and this one side by
// side, on one database and one namespace. `make upgrade` builds both and runs it.
package upgrade_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/localstack/child"
	"github.com/batchyard/batchyard/test/harness"
)

var (
	oldBinary = flag.String("old", "", "path of a released batchyard")
	newBinary = flag.String("new", "", "path of the batchyard under test")
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *oldBinary == "" || *newBinary == "" {
		fmt.Fprintln(os.Stderr, "these tests need -old and -new: run them with `make upgrade`")
		os.Exit(2)
	}
	os.Exit(harness.Main(m))
}

const adminToken = "token-of-the-upgrade-tests"

// An installation is one database, namespace and configuration file, which replicas of both versions share.
type installation struct {
	*harness.Env
	t          *testing.T
	share      harness.Share
	configFile string
	token      string
}

// newInstallation starts no replica. With an empty token it has no auth.
func newInstallation(t *testing.T, token string) *installation {
	t.Helper()
	share := harness.NewShare(t)
	config := share.Config()
	if token != "" {
		config = share.Config("auth: {tokens: [{name: ci, role: admin, sha256: '" + auth.Digest(token) + "'}]}")
	}
	return &installation{Env: harness.Prepare(t, config), t: t, share: share, configFile: writeFile(t, config), token: token}
}

func writeFile(t *testing.T, text string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// command keeps the user's own servers, tokens and clusters out of the binary's reach.
func command(ctx context.Context, binary string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	return cmd
}

// A replica is a running `batchyard serve`.
type replica struct {
	harness.Client
	process *child.Process
	logFile string
}

// serve starts a replica, and returns once it answers.
func (in *installation) serve(binary string) *replica {
	t := in.t
	t.Helper()
	log := harness.Must(os.Create(filepath.Join(t.TempDir(), "replica.log")))(t)
	defer log.Close()
	cmd := command(context.Background(), binary, "serve", "--config", in.configFile, "--listen", "127.0.0.1:0",
		"--database-url", in.DatabaseURL, "--kubeconfig", harness.Stack.Kubeconfig, "--namespace", in.Namespace)
	cmd.Stderr = log
	r := &replica{
		Client:  harness.Client{T: t, Token: in.token},
		process: harness.Must(child.Start(cmd, child.Kill))(t),
		logFile: log.Name(),
	}
	t.Cleanup(func() {
		r.process.Stop(syscall.SIGKILL, harness.Patience)
		// A loop that fails on the other version's rows may only log it and try again.
		for line := range bytes.Lines(r.log()) {
			// The Kubernetes client logs an error if a shutdown catches it reading a reply.
			fromClient := bytes.Contains(line, []byte(`"from":"client-go"`))
			if bytes.Contains(line, []byte(`"level":"ERROR"`)) && !fromClient {
				t.Errorf("%s logged an error: %s", binary, line)
			}
		}
		if t.Failed() {
			t.Logf("the log of %s:\n%s", binary, r.log())
		}
	})
	r.URL = harness.Await(t, "the replica to serve", r.announcedURL, func(url string) bool { return url != "" || r.process.Exited() })
	if r.URL == "" {
		t.Fatalf("%s exited with code %d before it served", binary, r.process.Wait())
	}
	return r
}

func (r *replica) log() []byte { return harness.Must(os.ReadFile(r.logFile))(r.T) }

func (r *replica) announcedURL() string {
	for line := range bytes.Lines(r.log()) {
		var entry struct{ Msg, URL string }
		if json.Unmarshal(line, &entry) == nil && entry.Msg == "serving" {
			return entry.URL
		}
	}
	return ""
}

// terminate stops the replica as a rollout does.
func (r *replica) terminate() {
	r.T.Helper()
	r.process.Stop(syscall.SIGTERM, harness.Patience)
	if code := r.process.Wait(); code != 0 {
		r.T.Errorf("the replica exited with code %d on SIGTERM", code)
	}
}

// handOver terminates the leader. The bystanders are paused meanwhile, so that the successor gets the lease.
func (in *installation) handOver(leader, successor *replica, bystanders ...*replica) {
	in.t.Helper()
	for _, r := range bystanders {
		r.process.Signal(syscall.SIGSTOP)
	}
	leader.terminate()
	in.awaitLeader(successor)
	for _, r := range bystanders {
		r.process.Signal(syscall.SIGCONT)
	}
}

// awaitLeader waits until the replica holds the worker's lease.
func (in *installation) awaitLeader(r *replica) {
	t := in.t
	t.Helper()
	conn := harness.Must(pgx.Connect(t.Context(), in.DatabaseURL))(t)
	defer conn.Close(t.Context())
	readHolder := func() (holder string) {
		if err := conn.QueryRow(t.Context(), `SELECT holder FROM lease`).Scan(&holder); err != nil {
			t.Fatal(err)
		}
		return holder
	}
	suffix := fmt.Sprintf("/%d", r.process.PID())
	harness.Await(t, "a lease held by "+suffix, readHolder, func(holder string) bool { return strings.HasSuffix(holder, suffix) })
}
