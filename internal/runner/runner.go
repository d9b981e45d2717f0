//go:build unix

// Package runner is the program that runs a batch's jobs one after another inside one pod.
//
// runner.go has the loop: hand in a result, get a job, run it. client.go makes the requests. job.go takes
// one job from its start to its result, with its command (command.go), its files (files.go), its
// processes (processes.go), its output (output.go, tail.go) and its watch (watch.go).
// staged_job.go adds the steps of a job with files, outputs or upstream, whose bytes package staging moves.
//
// wrap.go is the runner's other use: it stages the files of one job in that job's own pod.
//
// What it says to the server, and how its pod is laid out, is in package protocol.
package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
	"github.com/batchyard/batchyard/internal/runner/staging"
)

// The runner's exit codes.
const (
	exitDone       = 0
	exitFailed     = 1
	exitTerminated = 128 + int(syscall.SIGTERM)
)

// The runner's memory counts against the job's limit, so it is kept small.
const (
	// gcPercent takes 2 MiB less than Go's default, for no more CPU time that can be measured.
	gcPercent = 50
	// softMemoryLimit makes the collector work harder when a job has a large payload or log.
	softMemoryLimit = 10 << 20
)

// Run runs jobs until the server or a signal says to stop, and returns the exit code.
// It takes over the process: its signals, its children and the settings of Go's runtime.
func Run() int {
	tuneRuntime()
	return run(settingsFromEnvironment())
}

func tuneRuntime() {
	// The runner does one thing at a time, and more threads only add to the cost of waking it. All three
	// are set here because the environment is the job's, whose GOGC or GOMEMLIMIT is not meant for us.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(softMemoryLimit)
}

// A runner is the state of the loop. Only the loop's goroutine changes it.
type runner struct {
	settings  settings
	name      string // the protocol's Process
	inherited environment
	client    *client
	files     *jobFiles
	processes *processes
	oomKills  *oomCounter
	podLog    *podLog
	stager    *staging.Stager // nil until a job needs it

	terminating context.Context // ends when the runner gets SIGTERM or SIGINT
	hadReply    bool
	// spoiled means that a job has left the container unfit for another.
	spoiled bool
}

func run(s settings) int {
	// The handlers stay until the process exits, so that a second signal cannot cut the last exchange short.
	terminating, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	surviveBrokenPipes()

	r := &runner{
		settings:    s,
		name:        rand.Text(),
		inherited:   inheritedEnvironment(os.Environ()),
		files:       newJobFiles(s),
		oomKills:    openOOMCounter(s.oomFiles),
		podLog:      &podLog{file: os.Stdout},
		terminating: terminating,
	}
	err := r.setUp()
	if err == nil {
		err = r.loop()
	}
	if err != nil {
		r.podLog.say(err.Error())
	}
	switch {
	case terminating.Err() != nil:
		return exitTerminated
	case err == nil:
		return exitDone
	case !r.hadReply:
		// The server knows nothing of this runner, so the termination message is the only way to tell it why.
		r.files.writeFailure(fmt.Sprintf("The runner %v.", err))
	}
	return exitFailed
}

// surviveBrokenPipes keeps Go from ending the runner when its standard output has lost its reader.
// Ignoring the signal instead would be passed on to jobs.
func surviveBrokenPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

func (r *runner) setUp() error {
	err := r.settings.checkShared()
	if err != nil {
		return err
	}
	r.client, err = newClient(r.settings)
	if err != nil {
		return err
	}
	r.processes, err = newProcesses()
	return err
}

// loop returns nil once the server has every result, and the runner is to take no more jobs.
func (r *runner) loop() error {
	var result *protocol.Result
	for number := int64(1); ; number++ {
		leaving := r.mustLeave()
		reply, err := r.exchange(protocol.Exchange{
			Process: r.name,
			Number:  number,
			Pod:     r.settings.pod,
			Node:    r.settings.node,
			Result:  result,
			Leaving: leaving,
		})
		if err != nil {
			return err
		}
		r.hadReply = true
		result = nil

		switch {
		case reply.Job != nil:
			result, err = r.runJob(reply.Job, number)
			if err != nil {
				return err
			}
		case reply.Exit || leaving:
			return nil
		default:
			wait := time.Duration(reply.WaitMilliseconds) * time.Millisecond
			sleep(r.terminating, wait)
		}
	}
}

func (r *runner) mustLeave() bool { return r.spoiled || r.terminating.Err() != nil }

// exchange leaves the last word, and then sends the request until it is answered.
//
// It tries without end, with two exceptions. A runner that has never had a reply may have a wrong
// address, and holds nothing that could be lost. One that is terminating is about to be killed.
func (r *runner) exchange(request protocol.Exchange) (protocol.Reply, error) {
	r.leaveLastWord(request.Number, request.Result)

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if !r.hadReply {
		firstReply := time.AfterFunc(r.settings.timing.FirstReply, cancel)
		defer firstReply.Stop()
	}
	stopWatching := context.AfterFunc(r.terminating, func() { time.AfterFunc(r.settings.timing.LastExchange, cancel) })
	defer stopWatching()

	reply, err := r.client.exchange(ctx, request, func(err error) {
		r.podLog.say(fmt.Sprintf("has no reply from %s, and keeps trying: %v", r.settings.url, err))
	})
	switch {
	case errors.Is(err, errRefused):
		return reply, fmt.Errorf("called %s, and %w", r.settings.url, err)
	case err != nil:
		return reply, fmt.Errorf("could not reach %s: %w", r.settings.url, err)
	}
	return reply, nil
}

// leaveLastWord leaves what the exchange with this number hands in.
func (r *runner) leaveLastWord(number int64, result *protocol.Result) {
	err := r.files.writeLastWord(protocol.LastWord{Process: r.name, Number: number, Result: result})
	if err != nil {
		// It is needed only if the pod ends before the server has the result, so the runner goes on.
		r.podLog.say("could not write the pod's termination message: " + err.Error())
	}
}

// sleep reports whether it slept for the whole time.
func sleep(ctx context.Context, duration time.Duration) bool {
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
