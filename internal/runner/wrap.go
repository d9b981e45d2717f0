//go:build unix

package runner

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/batchyard/batchyard/internal/runner/protocol"
	"github.com/batchyard/batchyard/internal/runner/staging"
)

// Wrap runs one program in a job's own pod, between fetching its inputs and storing
// its outputs, and returns the exit code. Like Run, it takes over the process.
func Wrap(argv []string) int {
	tuneRuntime()
	return wrap(settingsFromEnvironment(), argv)
}

// A wrapper is a runner in a job's own pod. The pod's end tells the server the result, so it has no exchange and no watch.
type wrapper struct {
	settings settings
	name     string // the protocol's Process
	files    *jobFiles
	podLog   *podLog

	terminating context.Context // ends when the runner gets SIGTERM or SIGINT
	signals     chan os.Signal  // those that are passed on to the program

	stager *staging.Stager
	job    staging.Job
}

func wrap(s settings, argv []string) int {
	// The handlers stay until the process exits, so that no signal can cut the storing of outputs short.
	terminating, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	passedOn := []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}
	w := &wrapper{
		settings:    s,
		name:        rand.Text(),
		files:       newJobFiles(s),
		podLog:      &podLog{file: os.Stderr},
		terminating: terminating,
		signals:     make(chan os.Signal, 2*len(passedOn)),
	}
	signal.Notify(w.signals, passedOn...)
	surviveBrokenPipes()

	result := w.stageAndRun(argv)
	exitCode := exitCodeOf(result)
	if exitCode == exitDone && !w.hasRoomForReport(result) {
		// This exit code shows that all is stored, so the report is worth more than the last word.
		if err := w.files.report.write(result.Report); err != nil {
			w.podLog.say("could not put the job's report back: " + err.Error())
		}
		return exitCode
	}
	w.leaveLastWord(result)
	return exitCode
}

func exitCodeOf(result *protocol.Result) int {
	switch {
	case result.Ending == protocol.NotStarted:
		return exitTerminated
	case result.ExitCode == 0 && result.OutputError != "":
		return protocol.ExitStagingFailed
	default:
		return int(result.ExitCode)
	}
}

func (w *wrapper) stageAndRun(argv []string) *protocol.Result {
	// 1. Fetch the inputs.
	err := w.fetchInputs()
	if w.isToldToEnd() {
		return &protocol.Result{Ending: protocol.NotStarted}
	}
	if err != nil {
		return noInputsResult(err, w.podLog.say)
	}

	// 2. Run the program. The report file is the job's.
	result, err := w.runProgram(argv)
	if err != nil {
		return startErrorResult(err)
	}
	if w.job.Outputs == nil {
		return result
	}

	// 3. Store the outputs. That goes on until the pod is killed, so the last word must be true before it begins.
	result.OutputError = unfinishedOutputs
	w.leaveLastWord(result)
	noteOutputs(result, w.stager.Store(context.Background(), w.job))
	return result
}

func (w *wrapper) fetchInputs() error {
	if err := w.settings.check(); err != nil {
		return fmt.Errorf("the runner %w", err)
	}
	token, err := readToken(w.settings)
	if err != nil {
		return fmt.Errorf("the runner %w", err)
	}
	w.stager, err = staging.New(w.settings.staging(newTLSConfig(w.settings)))
	if err != nil {
		return err
	}
	w.job = staging.Job{Token: token, Say: w.podLog.say}
	w.job.PatienceSeconds = w.settings.patienceSeconds
	w.job.Staging, err = w.stager.Ask(w.terminating, w.job, protocol.StagingRequest{Process: w.name, Rank: w.settings.rank})
	if err != nil {
		return err
	}
	w.job.PatienceSeconds = w.settings.patienceSeconds
	return w.stager.Fetch(w.terminating, w.job)
}

// isToldToEnd also drops the other signals that have come so far, which a program that has just started could not handle.
func (w *wrapper) isToldToEnd() bool {
	for len(w.signals) > 0 {
		received := <-w.signals
		if asksToEnd(received) {
			return true
		}
	}
	return w.terminating.Err() != nil
}

func asksToEnd(received os.Signal) bool {
	return received == syscall.SIGTERM || received == syscall.SIGINT
}

// runProgram expands nothing, since the kubelet has done that. An error means that the program could not be started.
func (w *wrapper) runProgram(argv []string) (*protocol.Result, error) {
	command, err := newCommand(argv, inheritedEnvironment(os.Environ()), w.stager.Variables(w.job), w.stager.WorkDirectory(w.job))
	if err != nil {
		return nil, err
	}
	processes, err := newProcesses()
	if err != nil {
		return nil, fmt.Errorf("the runner %w", err)
	}
	oomKills := openOOMCounter(w.settings.oomFiles)
	program, err := startProgram(command, []uintptr{uintptr(syscall.Stdin), uintptr(syscall.Stdout), uintptr(syscall.Stderr)})
	if err != nil {
		return nil, err
	}

	job := newRunningJob(processes, program, w.settings.graceSeconds)
	for !program.exited {
		select {
		case <-processes.childEnded:
			processes.reap(program)
		case received := <-w.signals:
			sent := job.signal(received.(syscall.Signal))
			if sent && asksToEnd(received) {
				job.beginGrace(protocol.Interrupted)
			}
		case <-job.graceOver:
			processes.killAll(program)
		}
	}
	processes.clearLeftovers(program, w.settings.timing.Leftovers) // any that outlast this end with the pod
	return job.result(w.files.readReport(), oomKills.update()), nil
}

func (w *wrapper) lastWord(result *protocol.Result) protocol.LastWord {
	return protocol.LastWord{Process: w.name, Number: 1, Result: result}
}

func (w *wrapper) hasRoomForReport(result *protocol.Result) bool {
	text, err := json.Marshal(w.lastWord(result))
	return len(result.Report) == 0 || (err == nil && len(text) <= w.settings.reportBytes)
}

func (w *wrapper) leaveLastWord(result *protocol.Result) {
	if err := w.files.writeLastWord(w.lastWord(result)); err != nil {
		w.podLog.say("could not write the pod's termination message: " + err.Error())
	}
}
