//go:build unix

package runner

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

const (
	// startErrorExitCode is what containerd gives a container that could not be started.
	startErrorExitCode = 128
	// maxStartErrorBytes bounds an error that quotes a very long command.
	maxStartErrorBytes = 1 << 10
)

// A runningJob is a job whose program has started.
type runningJob struct {
	spec      *protocol.Job
	number    int64 // of the exchange that gave it
	processes *processes
	program   *program
	output    *output

	ending    protocol.Ending  // Exited until the program is signalled
	graceOver <-chan time.Time // nil until then
}

// runJob takes a job to its end. An error means that the server has disowned the runner, and that the job was killed.
func (r *runner) runJob(spec *protocol.Job, number int64) (*protocol.Result, error) {
	if spec.Stop || r.mustLeave() {
		return &protocol.Result{Ending: protocol.NotStarted}, nil
	}
	job, err := r.startJob(spec, number)
	if err != nil {
		return &protocol.Result{
			Ending:   protocol.StartError,
			ExitCode: startErrorExitCode,
			Error:    cut(err.Error(), maxStartErrorBytes),
		}, nil
	}

	refusal := r.awaitExit(job)
	cleared := r.processes.clearLeftovers(job.program, r.settings.timing.Leftovers)
	job.output.finish()
	if refusal != nil {
		return nil, fmt.Errorf("killed its job, because it called %s and %w", r.settings.url, refusal)
	}

	// After one kill for memory, containerd calls the container's end OOMKilled whatever
	// its cause. A later job in this pod would get the blame, so none may follow.
	ranOutOfMemory := r.oomKills.update()
	if ranOutOfMemory || !cleared {
		r.spoiled = true
	}
	result := &protocol.Result{
		Ending:          job.ending,
		ExitCode:        job.program.exitCode(),
		Started:         job.program.started.UTC(),
		Seconds:         job.program.elapsed.Seconds(),
		CPUSeconds:      job.program.cpuTime().Seconds(),
		PeakMemoryBytes: job.program.peakMemoryBytes(),
		Report:          r.files.readReport(),
		Log:             job.output.tail.unconfirmed(),
	}
	if ranOutOfMemory && result.Ending == protocol.Exited && result.ExitCode != 0 {
		result.Ending = protocol.OutOfMemory
	}
	return result, nil
}

func (r *runner) startJob(spec *protocol.Job, number int64) (*runningJob, error) {
	command, err := resolveCommand(spec, r.inherited)
	if err != nil {
		return nil, err
	}
	if err := r.files.prepare(spec); err != nil {
		// The fault is the pod's, and would fail every job of the batch in a few seconds.
		r.spoiled = true
		return nil, err
	}
	output, writeEnd, err := captureOutput(spec, r.podLog)
	if err != nil {
		r.spoiled = true
		return nil, err
	}
	program, err := r.processes.start(command, writeEnd)
	_ = syscall.Close(writeEnd)
	if err != nil {
		output.finish()
		return nil, err
	}
	return &runningJob{
		spec:      spec,
		number:    number,
		processes: r.processes,
		program:   program,
		output:    output,
		ending:    protocol.Exited,
	}, nil
}

// awaitExit waits for the job's main process to exit, and signals it when there is a cause.
// If the job's watch is refused, it kills the job and returns the refusal.
func (r *runner) awaitExit(job *runningJob) (refusal error) {
	ctx, cancelWatch := context.WithCancel(context.Background())
	defer cancelWatch()
	watch := newWatch(r, job)
	watchTimer := time.AfterFunc(r.settings.timing.WatchAfter, func() { watch.run(ctx) })
	defer watchTimer.Stop()

	var timeLimit <-chan time.Time
	if job.spec.TimeLimitSeconds > 0 {
		timeLimit = time.After(seconds(job.spec.TimeLimitSeconds))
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
	j.processes.reap(j.program)
	if j.program.exited || j.ending != protocol.Exited {
		return
	}
	j.ending = cause
	_ = syscall.Kill(j.program.pid, syscall.SIGTERM)
	j.graceOver = time.After(seconds(j.spec.GraceSeconds))
}

// seconds stops at a century, since a Duration overflows at three.
func seconds(count int64) time.Duration {
	const century = 100 * 365 * 24 * 60 * 60
	return time.Duration(min(count, century)) * time.Second
}
