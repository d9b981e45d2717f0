//go:build unix

package runner

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// newOwnPod is the pod of one job that keeps outputs.
func newOwnPod(t *testing.T, argv ...string) (*pod, *fileServer) {
	p := newPod(t)
	server := p.serveFiles()
	server.staging.Outputs = roomyLimits()
	p.write("runner-token", "job-secret")
	p.cmd.Args = append(append(p.cmd.Args, protocol.CommandWrap), argv...)
	p.setVariables(protocol.VariableGraceSeconds+"=600", protocol.VariableJobPayloadFile+"=", protocol.VariableJobTokenFile+"=")
	return p, server
}

func newOwnPodWriting(t *testing.T, script string) (*pod, *fileServer) {
	return newOwnPod(t, "sh", "-c", "cd $BATCHYARD_OUTPUT_DIR; "+script)
}

// wantWrapped waits for the runner to exit, and returns the result in its last word.
func (p *pod) wantWrapped(exitCode int) protocol.Result {
	p.t.Helper()
	p.wantExit(exitCode)
	word := p.lastWord()
	if word.Process == "" || word.Number != 1 || word.Result == nil {
		p.t.Fatalf("the last word is %s", p.read("report"))
	}
	return *word.Result
}

func TestWrappedProgramRunsAsItWouldAlone(t *testing.T) {
	p, server := newOwnPod(t, "./sim.sh", "$(POD) $$")
	server.staging.Files = []protocol.Input{server.input("sim.sh", `#!/bin/sh
		cat - $POD/report; echo "$1"; env | grep BATCHYARD_RUNNER_; echo error >&2
		printf out >$BATCHYARD_OUTPUT_DIR/a; printf done >$POD/report; exit 3`)}
	server.takeOver("staging", hangUp)
	var stdout strings.Builder
	p.cmd.Stdin = strings.NewReader("input ")
	p.cmd.Stdout = &stdout
	p.start()

	result := p.wantWrapped(3)
	wantEnd(t, result, protocol.Exited, 3)
	wantStored(t, result)
	equal(t, "the report", string(result.Report), "done")
	equal(t, "the standard output", stdout.String(), "input $(POD) $$\n")
	equal(t, "the standard error", p.read("pod.log"), "error\n")
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"a": "out"})
}

func TestWrappedProgramWithMissingOutputsDoesNotSucceed(t *testing.T) {
	p, _ := newOwnPodWriting(t, "ln -s nothing x; printf %02000d 0 >$POD/report")
	p.start()
	result := p.wantWrapped(protocol.ExitStagingFailed)
	wantEnd(t, result, protocol.Exited, 0)
	wantMissing(t, result, `"x" was not stored`)
	equal(t, "whether the report is left out", result.ReportLeftOut, true)
}

func TestLongReportOfAWrappedSuccessStaysAsItIs(t *testing.T) {
	p, server := newOwnPodWriting(t, "touch a; printf %0900d 0 >$POD/report")
	p.start()
	p.wantExit(0)
	equal(t, "the report", p.read("report"), strings.Repeat("0", 900))
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"a": ""})
}

func TestWrappedProgramThatCannotStartIsAStartError(t *testing.T) {
	p, _ := newOwnPod(t, "./missing")
	p.start()
	equal(t, "the result", p.wantWrapped(128),
		protocol.Result{Ending: protocol.StartError, ExitCode: 128, Error: `exec: "./missing": no such file or directory`})
}

func TestWrapperGivesUpOnAServerThatIsAway(t *testing.T) {
	p, server := newOwnPod(t, "touch", "ran")
	p.setVariables(protocol.VariablePatienceSeconds + "=1")
	server.failAlways("staging", answer(http.StatusServiceUnavailable, ""))
	p.start()
	result := p.wantWrapped(protocol.ExitStagingFailed)
	wantEnd(t, result, protocol.NoInputs, protocol.ExitStagingFailed)
	wantText(t, "the error", result.Error, "the list of its files: there was no progress with http://"+p.address())
	wantText(t, "the log", p.read("pod.log"), result.Error)
	equal(t, "whether it ran", p.exists("ran"), false)
}

func TestWrapperThatIsSignalledWhileFetchingStartsNothing(t *testing.T) {
	p, server := newOwnPod(t, "touch", "ran")
	asking := server.hold("staging")
	p.start()
	receive(t, "the request", asking)
	p.signal(syscall.SIGTERM)
	equal(t, "the result", p.wantWrapped(143), protocol.Result{Ending: protocol.NotStarted})
	equal(t, "whether it ran", p.exists("ran"), false)
}

func TestWrapperPassesSignalsOn(t *testing.T) {
	p, server := newOwnPodWriting(t,
		"for s in HUP QUIT USR1 USR2 INT; do trap \"touch $s\" $s; done; trap 'touch $BATCHYARD_OUTPUT_DIR/saved; exit 5' TERM"+thenWait)
	p.start()
	p.awaitFile("ready")
	for name, signal := range map[string]syscall.Signal{
		"HUP": syscall.SIGHUP, "QUIT": syscall.SIGQUIT, "USR1": syscall.SIGUSR1, "USR2": syscall.SIGUSR2, "INT": syscall.SIGINT,
	} {
		p.signal(signal)
		p.awaitFile(name)
	}
	p.signal(syscall.SIGTERM)
	result := p.wantWrapped(5)
	wantEnd(t, result, protocol.Interrupted, 5)
	wantStored(t, result)
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"saved": ""})
}

func TestWrapperKillsItsProgramAfterTheGracePeriodAndStoresUntilItIsKilled(t *testing.T) {
	p, server := newOwnPodWriting(t, "trap '' TERM; touch a"+thenWait)
	p.setVariables(protocol.VariableGraceSeconds + "=0")
	uploading := server.hold("a")
	p.start()
	p.awaitFile("ready")
	p.signal(syscall.SIGTERM)
	receive(t, "the upload", uploading)
	p.signal(syscall.SIGKILL)
	result := p.wantWrapped(-1)
	wantEnd(t, result, protocol.Interrupted, 137)
	wantMissing(t, result, "The pod ended before all outputs were stored.")
}
