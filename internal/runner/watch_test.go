//go:build unix

package runner

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// after is a script that waits until the test has made the file.
func after(file string) string { return "until test -e " + file + "; do sleep 0.01; done; " }

func TestWatchOpensOnlyOnceTheJobHasRunAWhile(t *testing.T) {
	p := newPod(t)
	p.timing.WatchAfter = settingsFromEnvironment().timing.WatchAfter
	p.start()
	first := p.nextExchange()
	job := shell(after("go"))
	given := time.Now()
	first.reply(protocol.Reply{Job: &job})

	watch := p.nextWatch()
	if waited := time.Since(given); waited < 250*time.Millisecond {
		t.Errorf("the watch came after %s", waited)
	}
	equal(t, "the watch", watch.watch(), protocol.Watch{Process: first.exchange().Process, Number: 1})
	p.write("go", "")
	receive(t, "the job's end to cancel the watch", watch.request.Context().Done())
}

func TestWatchIsRepeatedUntilItBringsAStop(t *testing.T) {
	p := startPod(t)
	p.give(shell("trap '" + after("go") + "exit 0' TERM; " + untilTerminated))
	p.awaitFile("ready")
	p.nextWatch().hangUp()
	p.nextWatch().respond(http.StatusServiceUnavailable, "")
	p.nextWatch().reply(protocol.WatchReply{})
	p.nextWatch().reply(protocol.WatchReply{Stop: true})
	for range 3 {
		watch := p.nextWatch()
		equal(t, "stopping", watch.watch().Stopping, true)
		watch.reply(protocol.WatchReply{Stop: true})
	}
	p.write("go", "")
	wantEnd(t, *p.handedIn().Result, protocol.Stopped, 0)
	equal(t, "the pod's log", p.read("pod.log"), "")
}

func TestRefusedWatchKillsTheJobAndLeavesNoLastWord(t *testing.T) {
	p := startPod(t)
	p.give(shell("trap '' TERM; echo $$ >pid; printf halfway >report; " + untilTerminated))
	p.awaitFile("ready")
	p.nextWatch().respond(protocol.StatusRefused, "the job is over")
	p.wantExit(1)
	equal(t, "whether the job is gone", isGone(p.readPID("pid")), true)
	equal(t, "the termination message", p.read("report"), "halfway")
	wantText(t, "the pod's log", p.read("pod.log"), "killed its job", "the job is over")
}

func TestLogIsSentWhileItIsAskedFor(t *testing.T) {
	p := startPod(t)
	awaitOutput := func(text string) { await(t, text, func() bool { return strings.HasSuffix(p.read("pod.log"), text) }) }
	wantPiece := func(want *protocol.LogPiece) *call {
		t.Helper()
		watch := p.nextWatch()
		equal(t, "the piece", watch.watch().Log, want)
		return watch
	}
	follow := protocol.WatchReply{SendLog: true}
	p.give(shell("printf one; " + after("2") + "printf two; " + after("3") + "printf three"))
	awaitOutput("one")
	wantPiece(nil).reply(follow)
	wantPiece(&protocol.LogPiece{Text: []byte("one")}).respond(http.StatusServiceUnavailable, "")
	wantPiece(&protocol.LogPiece{Text: []byte("one")}).reply(follow)

	watch := wantPiece(&protocol.LogPiece{Offset: 3})
	p.write("2", "")
	awaitOutput("two")
	watch.reply(follow)
	wantPiece(&protocol.LogPiece{Offset: 3, Text: []byte("two")}).reply(protocol.WatchReply{})
	wantPiece(nil)

	p.write("3", "")
	equal(t, "the result's log", p.handedIn().Result.Log, protocol.LogPiece{Offset: 6, Text: []byte("three")})
}

func TestLogIsSentEarlyWhenTheTailIsHalfFull(t *testing.T) {
	p := newPod(t)
	p.timing.LogInterval = time.Hour
	p.start()
	job := shell(after("go") + "printf 123456; " + untilTerminated)
	job.LogBytes = 10
	p.give(job)
	p.nextWatch().reply(protocol.WatchReply{SendLog: true})
	p.nextWatch().reply(protocol.WatchReply{SendLog: true})
	p.write("go", "")
	equal(t, "the piece", p.nextWatch().watch().Log, &protocol.LogPiece{Text: []byte("123456")})
}
