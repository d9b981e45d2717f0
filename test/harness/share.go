package harness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

// A Share is a directory that a test's jobs see as /share, on either kind of Node.
// Through it the test learns what really ran, and decides when a job ends.
type Share struct {
	t   testing.TB
	dir string
}

// Parts of scripts for jobs that have a Share.
const (
	// NoteRun adds the attempt's name to Runs.
	NoteRun = `echo $BATCHYARD_JOB_NAME/$BATCHYARD_ATTEMPT >>/share/runs; `
	// UntilFinish waits for Finish.
	UntilFinish = `until [ -e /share/finish ]; do sleep 0.2; done; `
)

// Gated describes a job that notes its run and succeeds after Finish. On SIGTERM it runs onTerm.
func Gated(onTerm string) api.JobScheduleDescription {
	return Shell(`trap '` + onTerm + `' TERM; ` + NoteRun + UntilFinish)
}

// NewShare makes an empty share.
func NewShare(t testing.TB) Share {
	t.Helper()
	dir := Must(os.MkdirTemp("", "batchyard-share-"))(t)
	t.Cleanup(func() { os.RemoveAll(dir) }) // not t.TempDir, which fails if a pod is still writing
	return Share{t: t, dir: dir}
}

// Config is the package's Config with the share mounted. Lines indented by eight spaces add to the pod's spec.
func (s Share) Config(lines ...string) string {
	mount := `    podTemplate:
      spec:
        volumes: [{name: share, hostPath: {path: "` + s.dir + `"}}]
        containers: [{name: compute, volumeMounts: [{name: share, mountPath: /share}]}]`
	return Config(append([]string{mount}, lines...)...)
}

// Touch makes an empty file.
func (s Share) Touch(name string) {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), nil, 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// Finish lets the jobs that wait for it go on.
func (s Share) Finish() { s.Touch("finish") }

// Read gives a file's contents, which are empty if there is no such file.
func (s Share) Read(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.t.Fatal(err)
	}
	return string(text)
}

// Runs lists each start of a program as job/attempt.
func (s Share) Runs() []string { return strings.Fields(s.Read("runs")) }

// AwaitRuns waits until n programs have started.
func (s Share) AwaitRuns(n int) {
	s.t.Helper()
	Await(s.t, "programs to start", s.Runs, func(runs []string) bool { return len(runs) >= n })
}

// WantRuns checks that exactly n programs have started.
func (s Share) WantRuns(n int) {
	s.t.Helper()
	if runs := s.Runs(); len(runs) != n {
		s.t.Errorf("want %d runs, got %q", n, runs)
	}
}
