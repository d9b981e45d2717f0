//go:build unix

package runner

import (
	"encoding/json"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// thenWait ends a script that has left the pod's directory, and waits for signals.
const thenWait = "; cd $POD; " + untilTerminated

func wantStored(t *testing.T, result protocol.Result) {
	t.Helper()
	if !result.OutputsStored || result.OutputError != "" {
		t.Errorf("stored is %t, and the error is %q", result.OutputsStored, result.OutputError)
	}
}

func wantMissing(t *testing.T, result protocol.Result, parts ...string) {
	t.Helper()
	equal(t, "whether all outputs are stored", result.OutputsStored, false)
	wantText(t, "the output error", result.OutputError, parts...)
}

func TestOutputsAreStoredHoweverTheProgramEnds(t *testing.T) {
	p, server := startPodWithFiles(t)
	result := p.run(writing("ls -ld . | cut -c 1-10; mkdir -p a/b none; printf deep >'a/b/æ &?#'; touch .empty; exit 3"))
	wantEnd(t, result, protocol.Exited, 3)
	wantStored(t, result)
	equal(t, "the folder's mode", string(result.Log.Text), "drwxrwxrwx\n")
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"a/b/æ &?#": "deep", ".empty": ""})

	for _, script := range []string{"true", "cd ..; rmdir output"} {
		wantStored(t, p.run(writing(script)))
		equal(t, "the outputs of "+script, server.takeOutputs(), map[string]string{})
	}

	p.give(writing("trap 'printf saved >$BATCHYARD_OUTPUT_DIR/state; exit 0' TERM" + thenWait))
	p.awaitFile("ready")
	p.signal(syscall.SIGTERM)
	result = *p.handedIn().Result
	wantEnd(t, result, protocol.Interrupted, 0)
	wantStored(t, result)
	equal(t, "the outputs after SIGTERM", server.takeOutputs(), map[string]string{"state": "saved"})
}

func TestStoppedJobKeepsItsOutputs(t *testing.T) {
	p, server := startPodWithFiles(t)
	p.give(writing("printf half >state" + thenWait))
	p.awaitFile("ready")
	p.nextWatch().reply(protocol.WatchReply{Stop: true})
	result := *p.handedIn().Result
	wantEnd(t, result, protocol.Stopped, 143)
	wantStored(t, result)
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"state": "half"})
}

func TestLinksThatStayInTheOutputFolderLoseNothing(t *testing.T) {
	p, server := startPodWithFiles(t)
	result := p.run(writing("printf no-newline; mkdir d; printf x >d/f; ln -s d/f near; ln -s $PWD/near far; ln -s d latest; mkfifo pipe"))
	wantStored(t, result)
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"d/f": "x", "near": "x", "far": "x"})
	wantText(t, "the log", string(result.Log.Text), "no-newline\nbatchyard-runner skips",
		`"latest", which is a link to a folder`, `"pipe", which is not a regular file`)
}

func TestOutputsThatCannotBeKeptAreNamed(t *testing.T) {
	p, server := startPodWithFiles(t)
	server.takeOver("refused", answer(http.StatusRequestEntityTooLarge, `{"message":"It is too large."}`))
	for script, want := range map[string]string{
		"ln -s $POD/runner-token x":  `"x" was not stored: the link leads out of the output folder.`,
		"ln -s .. x":                 `"x" was not stored: the link leads out of the output folder.`,
		"ln -s nothing x":            `"x" was not stored: the link leads nowhere.`,
		"ln -s x x":                  `"x" was not stored: the link leads nowhere.`,
		"mkdir 'a\n'; touch 'a\n/b'": `"a\n/b" was not stored: the path has a control character.`,
		"printf %02048d 0 >x":        `"x" was not stored: a file may have at most 1 KiB.`,
		"printf %01024d 0 >x":        `"x" was not stored: a job's outputs may have at most 1025 bytes in all.`,
		"touch refused":              `"refused" was not stored: the reply was 413 Request Entity Too Large: It is too large.`,
	} {
		job := writing("printf ok >good; " + script)
		job.Staging.Outputs = &protocol.OutputLimits{FileBytes: 1024, TotalBytes: 1025, Files: 10}
		result := p.run(job)
		wantEnd(t, result, protocol.Exited, 0)
		wantMissing(t, result)
		equal(t, "the output error", result.OutputError, want)
		equal(t, "the outputs", server.takeOutputs(), map[string]string{"good": "ok"})
	}

	result := p.run(writing("cd ..; rmdir output; ln -s $POD output"))
	wantMissing(t, result, "the job replaced $BATCHYARD_OUTPUT_DIR with a link")
	equal(t, "the outputs behind the link", server.takeOutputs(), map[string]string{})
	equal(t, "whether cleaning spared what is behind the link", p.exists("runner-token"), true)
}

func TestSmallestOutputsAreKeptIfThereAreTooMany(t *testing.T) {
	p, server := startPodWithFiles(t)
	job := writing("for n in 9 8 7 6 5 4 3 2 1; do printf %0${n}d 0 >$n; done")
	job.Staging.Outputs.Files = 2
	wantMissing(t, p.run(job), " and 4 more were not stored: a job may keep at most 2 files.")
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"1": "0", "2": "00"})
}

func TestFailedUploadIsSentAgain(t *testing.T) {
	p, server := startPodWithFiles(t)
	server.takeOver("a", hangUp, answer(http.StatusBadGateway, ""), answer(protocol.StatusWrongDigest, ""))
	server.failAlways("b", answer(protocol.StatusWrongDigest, ""))
	result := p.run(writing("printf a >a; printf b >b"))
	equal(t, "the output error", result.OutputError, `"b" was not stored: the reply was 422 Unprocessable Entity.`)
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"a": "a"})
	equal(t, "the tries with a wrong digest", server.count("b"), 3)
	equal(t, "the complaints", strings.Count(string(result.Log.Text), "keeps trying to store"), 1)
}

func TestOutputThatChangesIsReadAgain(t *testing.T) {
	p, server := startPodWithFiles(t)
	server.takeOver("a", func(w http.ResponseWriter, _ *http.Request) {
		p.write("files/output/a", "new")
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	wantStored(t, p.run(writing("printf longer >a")))
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"a": "new"})
}

func TestUploadsEndWithTheAttempt(t *testing.T) {
	p, server := startPodWithFiles(t)
	for _, status := range []int{http.StatusUnauthorized, protocol.StatusRefused} {
		server.takeOver("a", answer(status, ""))
		server.failAlways("b", freeze)
		wantMissing(t, p.run(writing("touch a b")), `"a" and "b" were not stored`, http.StatusText(status))
	}
}

func TestUploadsEndIfTheWatchIsRefused(t *testing.T) {
	p, server := startPodWithFiles(t)
	uploading := server.hold("a")
	p.give(writing("touch a"))
	receive(t, "the upload", uploading)
	p.nextWatch().respond(protocol.StatusRefused, "")
	wantMissing(t, *p.handedIn().Result, `"a" was not stored: the server no longer accepts outputs from this attempt.`)
}

func TestUploadsAreGivenUpAfterALongOutage(t *testing.T) {
	p := newPod(t)
	server := p.serveFiles()
	p.timing.OutputPatience = 100 * time.Millisecond
	p.start()
	server.failAlways("a", answer(http.StatusServiceUnavailable, ""))
	wantMissing(t, p.run(writing("touch a")), `"a" was not stored: there was no progress with http://`)
}

func TestLastWordSaysThatOutputsAreMissingWhileTheyAreSent(t *testing.T) {
	p, server := startPodWithFiles(t)
	uploading := server.hold("a")
	p.give(writing("touch a; printf done >$POD/report"))
	receive(t, "the upload", uploading)
	word := p.lastWord()
	equal(t, "its number", word.Number, 2)
	equal(t, "its report", string(word.Result.Report), "done")
	wantEnd(t, *word.Result, protocol.Exited, 0)
	wantMissing(t, *word.Result, "The pod ended before all outputs were stored.")
}

func TestTerminatingRunnerKeepsTimeForItsLastExchange(t *testing.T) {
	p := newPod(t)
	server := p.serveFiles()
	p.timing.LastExchange = 250 * time.Millisecond
	p.start()
	uploading := server.hold("a")
	job := writing("touch a")
	job.GraceSeconds = 1
	p.give(job)
	receive(t, "the upload", uploading)
	p.signal(syscall.SIGTERM)
	p.wantExit(143)
	wantMissing(t, *p.lastWord().Result, `"a" was not stored: the pod was ending`)
}

func TestOutputErrorIsCutToFitTheLastWordButNeverDropped(t *testing.T) {
	result := &protocol.Result{
		Ending:      protocol.Exited,
		Started:     time.Now(),
		Seconds:     1.0 / 3,
		Report:      []byte("report"),
		OutputError: strings.Repeat(`"<æ`, protocol.MaxOutputErrorBytes/4),
	}
	for limit := 130; limit < 2000; limit += 7 {
		text, err := encodeLastWord(protocol.LastWord{Process: "name", Number: 2, Result: result}, limit)
		check(t, err)
		var word protocol.LastWord
		check(t, json.Unmarshal(text, &word))
		if len(text) > limit || word.Result.OutputError == "" {
			t.Errorf("got %d bytes for a limit of %d: %s", len(text), limit, text)
		}
	}
}
