package node

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/batchyard/batchyard/internal/localstack/child"
)

// program is a container's command on its way to running, in a sandbox or not.
type program struct {
	// process exits with the command's exit code.
	process *child.Process
	// running is closed when the command itself is running. One that ends very soon may never be seen to.
	running <-chan struct{}
	// signal reaches the command itself.
	signal func(syscall.Signal)
	// finish must be called once, after process has exited. It frees what the
	// program holds, and reports whether the command was started at all.
	finish func() (ran bool)
}

// startPlain runs the command as an ordinary process. Its process group ends with it.
func startPlain(c command, output *os.File) (*program, error) {
	cmd := exec.Command(c.argv[0], c.argv[1:]...)
	cmd.Env = c.env
	cmd.Dir = c.workingDir
	cmd.Stdout = output
	cmd.Stderr = output
	process, err := child.Start(cmd, child.Orphaning{Signal: syscall.SIGKILL, Group: true})
	if err != nil {
		return nil, err
	}
	running := make(chan struct{})
	close(running)
	return &program{
		process: process,
		running: running,
		signal:  process.Signal,
		finish:  func() bool { return true },
	}, nil
}
