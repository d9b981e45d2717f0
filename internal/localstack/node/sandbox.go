package node

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"k8s.io/utils/ptr"

	"github.com/batchyard/batchyard/internal/localstack/child"
)

// sandbox is the path of bubblewrap. It gives a command its mounts and, as in a
// container, makes it process 1 of a private process tree. It is no security
// boundary: the host's files and network stay within reach.
type sandbox string

// ProbeBubblewrap returns why bubblewrap cannot work on this machine, or nil if it can.
func ProbeBubblewrap(ctx context.Context, path string) error {
	args := sandboxArgs(command{argv: []string{"/bin/sh", "-c", ":"}, workingDir: "/", hostname: Name, uid: ptr.To[int64](1000)})
	if output, err := exec.CommandContext(ctx, path, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(output))
	}
	return nil
}

func (s sandbox) start(c command, output *os.File) (*program, error) {
	reports, reportWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(string(s), append([]string{"--json-status-fd", "3"}, sandboxArgs(c)...)...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = c.env, "/", output, output, []*os.File{reportWriter}
	process, err := child.Start(cmd, child.Kill)
	_ = reportWriter.Close()
	if err != nil {
		_ = reports.Close()
		return nil, err
	}
	// Bubblewrap reports its child's id at once, and an exit code only if the command was started.
	var report struct {
		PID      int  `json:"child-pid"`
		ExitCode *int `json:"exit-code"`
	}
	decoder, running := json.NewDecoder(reports), make(chan struct{})
	p := &program{process: process, running: running, signal: process.Signal}
	p.ran = func() bool {
		defer reports.Close()
		return decoder.Decode(&report) == nil && report.ExitCode != nil || process.Wait() == 128+int(syscall.SIGKILL)
	}
	if decoder.Decode(&report) != nil {
		return p, nil
	}
	if inner, err := os.FindProcess(report.PID); err == nil {
		p.signal = func(signal syscall.Signal) { _ = inner.Signal(signal) }
	}
	go s.awaitExec(report.PID, process, running)
	return p, nil
}

// awaitExec closes running when bubblewrap's child has become the command. Bubblewrap does not report that.
func (s sandbox) awaitExec(pid int, bubblewrap *child.Process, running chan<- struct{}) {
	for ; !bubblewrap.Exited(); time.Sleep(5 * time.Millisecond) {
		line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
		if len(line) > 0 && !strings.HasPrefix(string(line), string(s)+"\x00--json-status-fd") {
			close(running)
			return
		}
	}
}

func sandboxArgs(c command) []string {
	args := []string{"--die-with-parent", "--new-session", "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--unshare-uts", "--hostname", c.hostname}
	if c.uid != nil || c.gid != nil {
		args = append(args, "--unshare-user",
			"--uid", strconv.FormatInt(ptr.Deref(c.uid, 0), 10), "--gid", strconv.FormatInt(ptr.Deref(c.gid, 0), 10))
	}
	// A path that the host lacks needs its nearest existing parent to be ours to write in.
	var parents []string
	resolve := func(path string) string {
		parent, missing := splitExisting(path)
		if missing != "" && parent != "/" && !strings.HasPrefix(parent+"/", "/dev/") {
			parents = append(parents, parent)
		}
		return filepath.Join(parent, missing)
	}
	var binds, readOnly []string
	for _, m := range c.mounts {
		target := resolve(m.target)
		binds = append(binds, "--bind", m.source, target)
		if m.readOnly {
			// Last, so that mount points can first be made inside it.
			readOnly = append(readOnly, "--remount-ro", target)
		}
	}
	workingDir := resolve(c.workingDir)
	args = append(append(args, mirror("/")...), "--proc", "/proc", "--dev", "/dev")
	slices.Sort(parents)
	for _, parent := range slices.Compact(parents) {
		args = append(append(args, "--tmpfs", parent), mirror(parent)...)
	}
	return slices.Concat(args, binds, []string{"--dir", workingDir, "--chdir", workingDir}, readOnly, []string{"--"}, c.argv)
}

// splitExisting cuts a path where the host stops having it, and resolves the links in the first part.
func splitExisting(path string) (existing, missing string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved, missing
		}
		missing = filepath.Join(filepath.Base(path), missing)
	}
	return path, missing
}

// mirror fills the sandbox's empty dir with the entries of the host's.
func mirror(dir string) (args []string) {
	entries, _ := os.ReadDir(dir) // What we cannot list stays hidden.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if path == "/proc" || path == "/dev" {
			continue
		}
		if entry.Type()&fs.ModeSymlink == 0 {
			args = append(args, "--bind-try", path, path)
		} else if target, err := os.Readlink(path); err == nil {
			args = append(args, "--symlink", target, path)
		}
	}
	return args
}
