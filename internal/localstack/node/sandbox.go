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
	args := sandboxArgs(command{
		argv:       []string{"/bin/sh", "-c", ":"},
		workingDir: "/",
		hostname:   Name,
		uid:        ptr.To[int64](1000),
	})
	output, err := exec.CommandContext(ctx, path, args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(output))
	}
	return nil
}

// A bubblewrapReport is one of the JSON objects that bubblewrap writes to its --json-status-fd. The first
// comes at once and has its child's id. A second has the exit code, and comes only if the command was started.
type bubblewrapReport struct {
	PID      int  `json:"child-pid"`
	ExitCode *int `json:"exit-code"`
}

// start runs the command in the sandbox.
func (s sandbox) start(c command, output *os.File) (*program, error) {
	reports, reportWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(string(s), append([]string{"--json-status-fd", "3"}, sandboxArgs(c)...)...)
	cmd.Env = c.env
	cmd.Dir = "/"
	cmd.Stdout = output
	cmd.Stderr = output
	cmd.ExtraFiles = []*os.File{reportWriter} // file descriptor 3
	process, err := child.Start(cmd, child.Kill)
	_ = reportWriter.Close()
	if err != nil {
		_ = reports.Close()
		return nil, err
	}

	decoder := json.NewDecoder(reports)
	running := make(chan struct{})
	p := &program{process: process, running: running, signal: process.Signal}
	p.finish = func() bool {
		defer reports.Close()
		return commandRan(decoder, process)
	}

	var first bubblewrapReport
	if err := decoder.Decode(&first); err != nil {
		// Bubblewrap failed before it had a child. The caller learns of that from finish.
		return p, nil
	}
	inner, err := os.FindProcess(first.PID)
	if err == nil {
		p.signal = func(signal syscall.Signal) { _ = inner.Signal(signal) }
	}
	go s.awaitExec(first.PID, process, running)
	return p, nil
}

// commandRan reads bubblewrap's second report, after it has exited. A sandbox
// that was killed may have sent none, and that is not a failure to start.
func commandRan(reports *json.Decoder, bubblewrap *child.Process) bool {
	var second bubblewrapReport
	err := reports.Decode(&second)
	reportedExit := err == nil && second.ExitCode != nil
	wasKilled := bubblewrap.Wait() == 128+int(syscall.SIGKILL)
	return reportedExit || wasKilled
}

// awaitExec closes running when bubblewrap's child has become the command. Bubblewrap does not
// report that, so it watches for the child's command line to change from bubblewrap's own.
func (s sandbox) awaitExec(pid int, bubblewrap *child.Process, running chan<- struct{}) {
	for !bubblewrap.Exited() {
		line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
		stillBubblewrap := strings.HasPrefix(string(line), string(s)+"\x00--json-status-fd")
		if len(line) > 0 && !stillBubblewrap {
			close(running)
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// sandboxArgs gives bubblewrap's arguments for a command.
func sandboxArgs(c command) []string {
	args := []string{
		"--die-with-parent",
		"--new-session",
		"--unshare-pid",
		"--as-pid-1",
		"--unshare-ipc",
		"--unshare-uts",
		"--hostname", c.hostname,
	}
	if c.uid != nil || c.gid != nil {
		args = append(args,
			"--unshare-user",
			"--uid", strconv.FormatInt(ptr.Deref(c.uid, 0), 10),
			"--gid", strconv.FormatInt(ptr.Deref(c.gid, 0), 10),
		)
	}
	return slices.Concat(args, fileSystemArgs(c), []string{"--"}, c.argv)
}

// fileSystemArgs gives the arguments that show the command the host's files, with its own mounts on top.
//
// A mount needs a mount point, and we must not create one on the host. So the sandbox's root is an empty
// directory in memory, into which each entry of the host's root is bound. The same is done for any other
// directory that has to hold a new mount point. To mount /etc/app, for example, /etc becomes an empty
// directory in memory that is filled with the host's /etc/*, and /etc/app can then be created in it.
func fileSystemArgs(c command) []string {
	var inMemory []string
	makeRoomFor := func(path string) (resolved string) {
		parent, missing := splitExisting(path)
		alreadyInMemory := parent == "/" || strings.HasPrefix(parent+"/", "/dev/")
		if missing != "" && !alreadyInMemory {
			inMemory = append(inMemory, parent)
		}
		return filepath.Join(parent, missing)
	}
	var binds, readOnly []string
	for _, m := range c.mounts {
		target := makeRoomFor(m.target)
		binds = append(binds, "--bind", m.source, target)
		if m.readOnly {
			readOnly = append(readOnly, "--remount-ro", target)
		}
	}
	workingDir := makeRoomFor(c.workingDir)

	args := mirror("/")
	args = append(args, "--proc", "/proc", "--dev", "/dev")
	slices.Sort(inMemory) // a directory must come before those inside it
	for _, dir := range slices.Compact(inMemory) {
		args = append(args, "--tmpfs", dir)
		args = append(args, mirror(dir)...)
	}
	args = append(args, binds...)
	args = append(args, "--dir", workingDir, "--chdir", workingDir)
	// A mount is made read-only last, so that other mount points can first be created inside it.
	return append(args, readOnly...)
}

// splitExisting cuts a path where the host stops having it, and resolves the links in the first part.
func splitExisting(path string) (existing, missing string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return resolved, missing
		}
		missing = filepath.Join(filepath.Base(path), missing)
	}
	return path, missing
}

// mirror gives the arguments that fill the sandbox's empty dir with the entries of the host's.
func mirror(dir string) []string {
	var args []string
	entries, _ := os.ReadDir(dir) // What we cannot list stays hidden.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if path == "/proc" || path == "/dev" {
			continue
		}
		if entry.Type()&fs.ModeSymlink == 0 {
			args = append(args, "--bind-try", path, path)
			continue
		}
		target, err := os.Readlink(path)
		if err == nil {
			args = append(args, "--symlink", target, path)
		}
	}
	return args
}
