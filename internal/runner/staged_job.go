//go:build unix

package runner

import (
	"context"
	"errors"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
	"github.com/batchyard/batchyard/internal/runner/staging"
)

// unfinishedOutputs is the OutputError of the last word while outputs are being stored.
const unfinishedOutputs = "The pod ended before all outputs were stored."

var errPodEnding = errors.New("the pod was ending, and its grace period ran out")

// runStagedJob is runProgram for a job with files, outputs or upstream.
func (r *runner) runStagedJob(job givenJob) (*protocol.Result, error) {
	if r.stager == nil {
		stager, err := staging.New(r.settings.staging(r.client.tlsConfig))
		if err != nil {
			r.spoiled = true // the fault is the pod's
			return noInputsResult(err, job.output.say), nil
		}
		r.stager = stager
	}
	result, err := r.stageAndRun(job)
	if err != nil {
		return nil, err
	}

	// Removing many files takes a while, and the pod may end meanwhile.
	r.leaveLastWord(job.number+1, result)
	if r.mustLeave() {
		return result, nil
	}
	if err := r.stager.Clean(); err != nil {
		r.podLog.say("takes no more jobs, because it could not remove this one's files: " + err.Error())
		r.spoiled = true
	}
	return result, nil
}

func (r *runner) stageAndRun(job givenJob) (*protocol.Result, error) {
	staged := staging.Job{Staging: *job.spec.Staging, Token: job.spec.Token, Say: job.output.say}

	// 1. Fetch the inputs. The last word still says that the job has not started.
	calledOff, err := r.fetchInputs(staged, job.watch)
	if calledOff {
		return &protocol.Result{Ending: protocol.NotStarted}, nil
	}
	if err != nil {
		return noInputsResult(err, job.output.say), nil
	}

	// 2. Run the program. The report file is the job's.
	timeIsUp, stopTimer := r.timeForLastExchange(seconds(job.spec.GraceSeconds))
	defer stopTimer()
	result, err := r.runProgram(job, folders{work: r.stager.WorkDirectory(staged), variables: r.stager.Variables(staged)})
	if err != nil || staged.Outputs == nil || result.Ending == protocol.StartError {
		return result, err
	}

	// 3. Store the outputs. The last word has the program's end, and says that outputs are missing.
	result.OutputError = unfinishedOutputs
	r.leaveLastWord(job.number+1, result)
	noteOutputs(result, r.storeOutputs(staged, job.watch, timeIsUp))
	return result, nil
}

// fetchInputs reports whether the job was called off meanwhile, in which case it must not start.
func (r *runner) fetchInputs(job staging.Job, watch *watch) (calledOff bool, err error) {
	ctx, cancel := context.WithCancel(r.terminating)
	defer cancel()
	fetched := make(chan error, 1)
	go func() { fetched <- r.stager.Fetch(ctx, job) }()

	select {
	case err := <-fetched:
		return r.terminating.Err() != nil || len(watch.stop) > 0 || len(watch.refused) > 0, err
	case <-watch.stop:
	case <-watch.refused: // so will the next exchange be, which ends the runner
	}
	cancel()
	<-fetched
	return true, nil
}

// storeOutputs goes on after a stop, since a stopped job's outputs are kept too.
func (r *runner) storeOutputs(job staging.Job, watch *watch, timeIsUp <-chan struct{}) (outputError string) {
	ctx, giveUp := context.WithCancelCause(context.Background())
	defer giveUp(nil)
	select {
	case <-timeIsUp:
		timeIsUp = nil // the program has taken that time, so what is left of the pod's goes to the outputs
	default:
	}
	go func() {
		select {
		case <-timeIsUp:
			giveUp(errPodEnding)
		case <-watch.refused:
			giveUp(errors.New("the server no longer accepts outputs from this attempt"))
		case <-ctx.Done():
		}
	}()
	return r.stager.Store(ctx, job)
}

// timeForLastExchange returns a channel that is closed shortly before a terminating pod is killed.
// Unlike a last word, an exchange carries the log and the whole report, and names the missing outputs.
func (r *runner) timeForLastExchange(grace time.Duration) (timeIsUp <-chan struct{}, stop func() bool) {
	reserve := r.settings.timing.LastExchange
	timer := make(chan struct{})
	return timer, context.AfterFunc(r.terminating, func() {
		// A short grace period is better spent on the outputs alone.
		if grace >= 4*reserve {
			time.AfterFunc(grace-reserve, func() { close(timer) })
		}
	})
}

// noInputsResult also says the cause in the job's log, which would otherwise be empty.
func noInputsResult(err error, say func(string)) *protocol.Result {
	cause := cut(err.Error(), maxErrorTextBytes)
	say("could not fetch the job's inputs: " + cause)
	return &protocol.Result{Ending: protocol.NoInputs, ExitCode: protocol.ExitStagingFailed, Error: cause}
}

func noteOutputs(result *protocol.Result, outputError string) {
	result.OutputError = outputError
	result.OutputsStored = outputError == ""
}
