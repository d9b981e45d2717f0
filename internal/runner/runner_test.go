//go:build unix

package runner

import (
	"encoding/pem"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// A runner may be older than its server, so this text must go on working whatever becomes of the Go types.
func TestVersion1OnTheWire(t *testing.T) {
	p := newPod(t)
	p.setVariables("SECRET=hush", "FROM_IMAGE=image")
	p.start()
	varying := regexp.MustCompile(`"(process|batchyardRunner|started|seconds|cpuSeconds|peakMemoryBytes)":("[^"]+"|[0-9.e-]+)`)
	wantJSON := func(got, want string) {
		t.Helper()
		equal(t, "the JSON", varying.ReplaceAllString(got, `"$1":_`), want)
	}

	first := p.nextExchange()
	wantJSON(string(first.body), `{"process":_,"number":1,"pod":"the-pod","node":"the-node"}`)
	equal(t, "the token", first.request.Header.Get("Authorization"), "Bearer runner-secret")
	equal(t, "the content type", first.request.Header.Get("Content-Type"), "application/json")
	first.respond(http.StatusOK, `{"waitMilliseconds":1,"fromANewerServer":{"a":1}}`)

	p.nextExchange().respond(http.StatusOK, `{"job":{
		"command":["sh","-c","trap 'printf bye; exit 3' TERM; echo $A >report; cat payload token; `+untilTerminated+`"],
		"variables":[{"name":"SECRET","inherited":true},{"name":"A","value":"$(SECRET) $(FROM_IMAGE)"}],
		"expandInherited":true,"payload":"aW4=","token":"t","timeLimitSeconds":600,"graceSeconds":600,
		"logBytes":100,"banner":"the banner","fromANewerServer":true}}`)
	watch := p.nextWatch()
	wantJSON(string(watch.body), `{"process":_,"number":2}`)
	p.awaitFile("ready")
	await(t, "the output", func() bool { return p.read("pod.log") == "the banner\nint" })
	watch.respond(http.StatusOK, `{"sendLog":true}`)
	watch = p.nextWatch()
	wantJSON(string(watch.body), `{"process":_,"number":2,"log":{"text":"aW50"}}`)
	watch.respond(http.StatusOK, `{"stop":true}`)

	const result = `"ending":"Stopped","exitCode":3,"started":_,"seconds":_,"cpuSeconds":_,"peakMemoryBytes":_,"report":"aHVzaCBpbWFnZQo="`
	third := p.nextExchange()
	wantJSON(string(third.body),
		`{"process":_,"number":3,"pod":"the-pod","node":"the-node","result":{`+result+`,"log":{"offset":3,"text":"Ynll"}}}`)
	wantJSON(p.read("report"), `{"batchyardRunner":_,"number":3,"result":{`+result+`}}`)
	third.respond(http.StatusOK, `{"job":{"stop":true,"command":["true"]}}`)

	fourth := p.nextExchange()
	wantJSON(string(fourth.body), `{"process":_,"number":4,"pod":"the-pod","node":"the-node","result":{"ending":"NotStarted"}}`)
	fourth.respond(http.StatusOK, `{"exit":true}`)
	p.wantExit(0)
}

func TestExchangesAreNumberedAndShareAConnection(t *testing.T) {
	p := startPod(t)
	first := p.nextExchange()
	job := shell("until test -e go; do sleep 0.01; done")
	first.reply(protocol.Reply{Job: &job})
	p.nextWatch() // the job's end cancels it, which closes its connection
	p.write("go", "")

	second := p.nextExchange()
	equal(t, "the client's address", second.request.RemoteAddr, first.request.RemoteAddr)
	asked := time.Now()
	second.reply(protocol.Reply{WaitMilliseconds: 50})

	third := p.nextExchange()
	if waited := time.Since(asked); waited < 50*time.Millisecond {
		t.Errorf("it asked again after %s", waited)
	}
	name := first.exchange().Process
	equal(t, "the third exchange", third.exchange(), protocol.Exchange{Process: name, Number: 3, Pod: "the-pod", Node: "the-node"})
	third.reply(protocol.Reply{Exit: true})
	p.wantExit(0)
	equal(t, "the last word", p.lastWord(), protocol.LastWord{Process: name, Number: 3})
}

func TestTheSameExchangeIsSentUntilItIsAnswered(t *testing.T) {
	p := startPod(t)
	p.give(shell("echo ran >>runs; echo hello"))
	original := p.nextExchange()
	original.hangUp()
	failures := map[int]string{
		http.StatusServiceUnavailable: "",
		http.StatusNotFound:           "from a replica of the last release",
		http.StatusOK:                 `{"job": {"command": ["touch", "half"]}, "exit": "no"}`,
	}
	for status, body := range failures {
		repeat := p.nextExchange()
		equal(t, "the repeat", string(repeat.body), string(original.body))
		repeat.respond(status, body)
	}
	equal(t, "the last repeat", p.handedIn(), original.exchange())
	p.output(jobOf("true"))
	equal(t, "the runs", p.read("runs"), "ran\n")
	equal(t, "whether a job from a broken reply ran", p.exists("half"), false)
	equal(t, "the complaints", strings.Count(p.read("pod.log"), "keeps trying"), 1)
}

func TestAnExchangeThatHangsIsSentAgain(t *testing.T) {
	p := newPod(t)
	p.timing.Try = 200 * time.Millisecond
	p.start()
	unanswered := p.nextExchange()
	equal(t, "the repeat", string(p.nextExchange().body), string(unanswered.body))
}

func TestRunnerThatNeverHasAReplySaysWhy(t *testing.T) {
	p := newPod(t)
	p.timing.FirstReply = 2 * time.Second
	p.server.Config.Handler = http.NotFoundHandler()
	p.start()
	p.wantExit(1)
	want := "The runner could not reach http://" + p.address() + ": the reply was 404 Not Found: 404 page not found."
	equal(t, "the termination message", p.read("report"), want)
}

func TestRunnerThatHasHadAReplyOutwaitsAnOutage(t *testing.T) {
	p := newPod(t)
	p.timing.FirstReply = 2 * time.Second
	p.start()
	p.give(jobOf("true"))
	for began := time.Now(); time.Since(began) < p.timing.FirstReply; {
		p.nextExchange().respond(http.StatusServiceUnavailable, "")
	}
	wantEnd(t, *p.handedIn().Result, protocol.Exited, 0)
}

func TestRunnerThatIsRefusedAtOnceSaysWhy(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, protocol.StatusRefused} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			p := startPod(t)
			p.nextExchange().respond(status, "another process came first\n")
			p.wantExit(1)
			wantText(t, "the termination message", p.read("report"),
				"The runner called http://"+p.address(), http.StatusText(status), "another process came first.")
		})
	}
}

func TestRunnerThatIsRefusedLaterKeepsItsLastWord(t *testing.T) {
	p := startPod(t)
	p.give(shell("exit 7"))
	p.nextExchange().respond(protocol.StatusRefused, "the batch is deleted")
	p.wantExit(1)
	wantEnd(t, *p.lastWord().Result, protocol.Exited, 7)
	wantText(t, "the pod's log", p.read("pod.log"), "the batch is deleted")
}

func TestRunnerNamesAMissingSetting(t *testing.T) {
	p := newPod(t)
	p.setVariables(protocol.VariableURL + "=")
	p.start()
	p.wantExit(1)
	equal(t, "the termination message", p.read("report"), "The runner needs the variable BATCHYARD_RUNNER_URL.")
}

func TestRunnerTrustsTheGivenCertificate(t *testing.T) {
	p := newPod(t)
	p.server.StartTLS()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	p.setVariables(protocol.VariableURL+"=https://"+p.address()+"/", protocol.VariableCA+"="+string(certificate))
	p.start()
	equal(t, "the output", p.output(jobOf("echo", "hello")), "hello\n")
}

func TestRunnerDistrustsAnUnknownCertificate(t *testing.T) {
	p := newPod(t)
	p.server.StartTLS()
	p.setVariables(protocol.VariableURL + "=https://" + p.address())
	p.start()
	await(t, "the complaint", func() bool { return strings.Contains(p.read("pod.log"), "failed to verify certificate") })
}

// Go never uses a proxy for loopback, so a test with a server could not tell.
func TestRunnerUsesNoProxy(t *testing.T) {
	p := newPod(t)
	c, err := newClient(settings{url: "http://" + p.address(), tokenFile: p.path("runner-token")})
	check(t, err)
	if c.exchanges.transport.Proxy != nil || c.watches.transport.Proxy != nil {
		t.Error("a transport looks for a proxy")
	}
}

func TestSignalToTheRunnerInterruptsItsJob(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			p := startPod(t)
			p.give(shell("trap 'exit 0' TERM; " + untilTerminated))
			p.awaitFile("ready")
			p.signal(signal)
			last := p.handedIn()
			wantEnd(t, *last.Result, protocol.Interrupted, 0)
			equal(t, "leaving", last.Leaving, true)
			p.wantExit(143)
		})
	}
}

func TestSignalToAWaitingRunnerEndsTheWait(t *testing.T) {
	p := startPod(t)
	p.nextExchange().reply(protocol.Reply{WaitMilliseconds: time.Hour.Milliseconds()})
	p.signal(syscall.SIGTERM)
	last := p.nextExchange()
	equal(t, "leaving", last.exchange().Leaving, true)
	last.reply(protocol.Reply{Exit: true})
	p.wantExit(143)
}

func TestJobGivenToATerminatingRunnerIsNotStarted(t *testing.T) {
	p := startPod(t)
	p.nextExchange().reply(protocol.Reply{WaitMilliseconds: time.Hour.Milliseconds()})
	p.signal(syscall.SIGTERM)
	p.give(jobOf("touch", "ran"))
	equal(t, "the result", *p.handedIn().Result, protocol.Result{Ending: protocol.NotStarted})
	p.wantExit(143)
	equal(t, "whether it ran", p.exists("ran"), false)
}

func TestTerminatingRunnerLeavesItsResultIfTheServerIsAway(t *testing.T) {
	p := newPod(t)
	p.timing.LastExchange = 50 * time.Millisecond
	p.start()
	p.give(shell("printf done >report"))
	unanswered := p.nextExchange().exchange()
	p.signal(syscall.SIGTERM)
	p.wantExit(143)
	equal(t, "the last word", p.lastWord(), protocol.LastWord{Process: unanswered.Process, Number: 2, Result: unanswered.Result})
	equal(t, "its report", string(p.lastWord().Result.Report), "done")
}
