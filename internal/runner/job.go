//go:build unix

package runner

import (
	"fmt"
	"syscall"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

const (
	// startErrorExitCode is what containerd gives a container that could not be started.
	startErrorExitCode = 128
	// maxErrorTextBytes bounds an error that quotes a very long command.
	maxErrorTextBytes = 1 << 10
)

// A runningJob is a job whose program has started.
type runningJob struct {
	processes *processes
	program   *program
	grace     time.Duration

	ending    protocol.Ending  // Exited until the program is signalled
	graceOver <-chan time.Time // nil until then
}

func newRunningJob(processes *processes, program *program, graceSeconds int64) *runningJob {
	return &runningJob{processes: processes, program: program, grace: seconds(graceSeconds), ending: protocol.Exited}
}

// A givenJob is a job that an exchange has given to the runner.
type givenJob struct {
	spec   *protocol.Job
	number int64 // of that exchange
	output *output
	watch  *watch
}

// runJob takes a job to its end. An error means that the server has disowned the runner, and that the job was killed.
func (r *runner) runJob(spec *protocol.Job, number int64) (*protocol.Result, error) {
	if spec.Stop || r.mustLeave() {
		return &protocol.Result{Ending: protocol.NotStarted}, nil
	}
	output := newOutput(spec, r.podLog)
	defer output.end()
	watch, endWatch := startWatch(r, number, output.tail)
	defer endWatch()
	job := givenJob{spec: spec, number: number, output: output, watch: watch}

	var result *protocol.Result
	var err error
	if spec.Staging == nil {
		result, err = r.runProgram(job, folders{})
	} else {
		result, err = r.runStagedJob(job)
	}
	if err != nil {
		return nil, err
	}
	if result.Ending != protocol.NotStarted {
		result.Log = output.tail.unconfirmed()
	}
	return result, nil
}

// runProgram gives the job's result, less its log.
func (r *runner) runProgram(job givenJob, staged folders) (*protocol.Result, error) {
	running, err := r.startJob(job, staged)
	if err != nil {
		return startErrorResult(err), nil
	}

	refusal := r.awaitExit(running, job.watch, job.spec.TimeLimitSeconds)
	cleared := r.processes.clearLeftovers(running.program, r.settings.timing.Leftovers)
	job.output.stopCapture()
	if refusal != nil {
		return nil, fmt.Errorf("killed its job, because it called %s and %w", r.settings.url, refusal)
	}

	// After one kill for memory, containerd calls the container's end OOMKilled whatever
	// its cause. A later job in this pod would get the blame, so none may follow.
	ranOutOfMemory := r.oomKills.update()
	if ranOutOfMemory || !cleared {
		r.spoiled = true
	}
	return running.result(r.files.readReport(), ranOutOfMemory), nil
}

func startErrorResult(err error) *protocol.Result {
	return &protocol.Result{Ending: protocol.StartError, ExitCode: startErrorExitCode, Error: cut(err.Error(), maxErrorTextBytes)}
}

// result describes a program that has exited.
func (j *runningJob) result(report []byte, ranOutOfMemory bool) *protocol.Result {
	result := &protocol.Result{
		Ending:          j.ending,
		ExitCode:        j.program.exitCode(),
		Started:         j.program.started.UTC(),
		Seconds:         j.program.elapsed.Seconds(),
		CPUSeconds:      j.program.cpuTime().Seconds(),
		PeakMemoryBytes: j.program.peakMemoryBytes(),
		Report:          report,
	}
	if ranOutOfMemory && result.Ending == protocol.Exited && result.ExitCode != 0 {
		result.Ending = protocol.OutOfMemory
	}
	return result
}

func (r *runner) startJob(job givenJob, staged folders) (*runningJob, error) {
	command, err := resolveCommand(job.spec, r.inherited, staged)
	if err != nil {
		return nil, err
	}
	if err := r.files.prepare(job.spec); err != nil {
		// The fault is the pod's, and would fail every job of the batch in a few seconds.
		r.spoiled = true
		return nil, err
	}
	writeEnd, err := job.output.capture()
	if err != nil {
		r.spoiled = true
		return nil, err
	}
	program, err := r.processes.start(command, writeEnd)
	_ = syscall.Close(writeEnd)
	if err != nil {
		job.output.stopCapture()
		return nil, err
	}
	return newRunningJob(r.processes, program, job.spec.GraceSeconds), nil
}

// awaitExit waits for the job's main process to exit, and signals it when there is a cause.
// If the job's watch is refused, it kills the job and returns the refusal.
func (r *runner) awaitExit(job *runningJob, watch *watch, timeLimitSeconds int64) (refusal error) {
	var timeLimit <-chan time.Time
	if timeLimitSeconds > 0 {
		timeLimit = time.After(seconds(timeLimitSeconds))
	}
	terminating := r.terminating.Done()
	for !job.program.exited {
		select {
		case <-r.processes.childEnded:
			r.processes.reap(job.program)
		case <-watch.stop:
			job.terminate(protocol.Stopped)
		case <-timeLimit:
			job.terminate(protocol.TimedOut)
		case <-terminating:
			terminating = nil // it stays closed, and must count once
			job.terminate(protocol.Interrupted)
		case <-job.graceOver:
			r.processes.killAll(job.program)
		case err := <-watch.refused:
			// A job that has just ended keeps its result, which goes into the last word.
			r.processes.reap(job.program)
			if !job.program.exited {
				refusal = err
				r.processes.killAll(job.program)
			}
		}
	}
	return refusal
}

// terminate sends SIGTERM to the main process, as the stop of a container does, and starts the grace period.
// It does nothing to a program that was signalled before, or that has ended by itself.
func (j *runningJob) terminate(cause protocol.Ending) {
	if j.ending != protocol.Exited {
		return
	}
	sent := j.signal(syscall.SIGTERM)
	if sent {
		j.beginGrace(cause)
	}
}

// signal reports false if the main process has ended by itself.
func (j *runningJob) signal(signal syscall.Signal) (sent bool) {
	j.processes.reap(j.program)
	if j.program.exited {
		return false
	}
	_ = syscall.Kill(j.program.pid, signal)
	return true
}

// beginGrace notes why the program was told to end. Of several causes, the first counts.
func (j *runningJob) beginGrace(cause protocol.Ending) {
	if j.ending == protocol.Exited {
		j.ending = cause
		j.graceOver = time.After(j.grace)
	}
}

// seconds stops at a century, since a Duration overflows at three.
func seconds(count int64) time.Duration {
	const century = 100 * 365 * 24 * 60 * 60
	return time.Duration(min(count, century)) * time.Second
}
