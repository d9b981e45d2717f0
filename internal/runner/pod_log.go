//go:build unix

package runner

import (
	"os"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// podLog is the runner's standard output, which `kubectl logs` shows. A failure to write it must not fail a job.
//
// It needs no lock: a job's output writes to it while the job runs, and the loop only between jobs.
type podLog struct {
	file    *os.File
	midLine bool
}

func (l *podLog) write(text []byte) {
	_, _ = l.file.Write(text)
	l.midLine = text[len(text)-1] != '\n'
}

// writeLine gives the text a line of its own, even after output that did not end its last line.
func (l *podLog) writeLine(text string) {
	if l.midLine {
		text = "\n" + text
	}
	l.write([]byte(text + "\n"))
}

// say writes a message of the runner's own.
func (l *podLog) say(message string) { l.writeLine(protocol.ProgramName + " " + message) }
