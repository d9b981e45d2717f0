//go:build unix

package runner

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// maxPipeBytes is the most that a process with no privileges can make a pipe hold.
const maxPipeBytes = 1 << 20

// readBuffer serves every job's output, since only one job runs at a time.
var readBuffer [32 << 10]byte

// output copies what a job writes into its tail and into the pod's log.
//
// Each job has a new pipe. A process that has escaped from an earlier job then cannot write into this one's log.
type output struct {
	tail    *tail
	podLog  *podLog
	banner  string
	begun   bool // the banner has been written
	midLine bool
	readEnd *os.File
	stopped chan struct{} // closed when copy has returned
}

// newOutput begins a job's log. The caller must call end.
func newOutput(job *protocol.Job, log *podLog) *output {
	return &output{tail: newTail(job.LogBytes), podLog: log, banner: job.Banner}
}

// capture starts copying from a new pipe. The caller must close writeEnd, and call stopCapture.
func (o *output) capture() (writeEnd int, err error) {
	// os.Pipe would make the job's end non-blocking too, which programs do not expect.
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		return 0, fmt.Errorf("make a pipe for the job's output: %w", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	_ = syscall.SetNonblock(ends[0], true) // it fails only for a descriptor that is not open

	o.readEnd = os.NewFile(uintptr(ends[0]), "the job's output")
	o.stopped = make(chan struct{})
	go o.copy()
	return ends[1], nil
}

func (o *output) copy() {
	defer close(o.stopped)
	for {
		n, err := o.readEnd.Read(readBuffer[:])
		if err != nil {
			return
		}
		o.write(readBuffer[:n])
	}
}

func (o *output) write(text []byte) {
	o.tail.write(text)
	if o.banner != "" && !o.begun {
		o.podLog.writeLine(o.banner)
		o.begun = true
	}
	o.podLog.write(text)
	o.midLine = text[len(text)-1] != '\n'
}

// say gives a message of the runner's own a line in the job's log. It must not be called during the capture.
func (o *output) say(message string) {
	line := protocol.ProgramName + " " + message + "\n"
	if o.midLine {
		line = "\n" + line
	}
	o.write([]byte(line))
}

// stopCapture takes what is in the pipe now, and closes it. It does not wait for the
// end of the output, because a process that could not be killed may hold the pipe open.
func (o *output) stopCapture() {
	defer o.readEnd.Close()
	_ = o.readEnd.SetReadDeadline(time.Now()) // interrupts copy
	<-o.stopped

	raw, err := o.readEnd.SyscallConn()
	if err == nil {
		_ = raw.Control(o.drain)
	}
}

// end closes the job's part of the pod's log.
func (o *output) end() {
	if o.begun {
		o.podLog.writeLine(protocol.ClosingBanner(o.banner))
	}
}

// drain reads until the pipe is empty. The limit is for an escaped process that writes without end.
func (o *output) drain(fd uintptr) {
	for total := 0; total < maxPipeBytes; {
		n, err := syscall.Read(int(fd), readBuffer[:])
		if err != nil || n == 0 {
			return
		}
		o.write(readBuffer[:n])
		total += n
	}
}
