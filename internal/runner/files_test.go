//go:build unix

package runner

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

func TestEachJobSeesOnlyItsOwnPayloadAndToken(t *testing.T) {
	p := startPod(t)
	for _, c := range []struct{ payload, token, want string }{
		{"a long payload ", "a long token", "a long payload a long token"},
		{"short ", "brief", "short brief"},
		{"", "third", "none third"},
		{"again ", "fourth", "again fourth"},
	} {
		job := shell("cat payload 2>/dev/null || printf 'none '; cat token")
		job.Payload = []byte(c.payload)
		job.Token = c.token
		equal(t, "the output", p.output(job), c.want)
	}
}

func TestFilesAreReadableByAllWhateverTheLastJobDidToThem(t *testing.T) {
	p := startPod(t)
	for _, mischief := range []string{"rm payload token", "chmod 600 payload token", "echo x >new; mv new payload; echo x >>token", ":"} {
		job := shell("cat payload token; ls -l payload token | cut -c 1-10; " + mischief)
		job.Payload = []byte("payload ")
		equal(t, "the output", p.output(job), "payload job-secret-rw-r--r--\n-rw-r--r--\n")
	}
}

func TestRunnerLeavesIfItCannotWriteAJobsFiles(t *testing.T) {
	p := startPod(t)
	check(t, os.Mkdir(p.path("token"), 0o755))
	p.give(jobOf("true"))
	exchange := p.handedIn()
	wantEnd(t, *exchange.Result, protocol.StartError, 128)
	wantText(t, "the error", exchange.Result.Error, "write the job's token", p.path("token"))
	equal(t, "leaving", exchange.Leaving, true)
	p.wantExit(0)
}

func TestReportFileIsEmptiedInPlaceForEachJob(t *testing.T) {
	p := newPod(t)
	// Like a bind mount, a second link sees only what is done to the file itself.
	check(t, os.Link(p.path("report"), p.path("mounted")))
	p.start()
	for _, report := range []string{"first", "", "third"} {
		result := p.run(shell("cat mounted; printf '" + report + "' >>mounted"))
		equal(t, "what the job found", string(result.Log.Text), "")
		equal(t, "the report", string(result.Report), report)
	}
}

func TestReportIsReadFromAFileThatTheJobReplaced(t *testing.T) {
	p := startPod(t)
	equal(t, "the report", string(p.run(shell("printf new >draft; mv draft report")).Report), "new")
}

func TestLongReportIsCutAndLeftOutOfTheLastWord(t *testing.T) {
	p := startPod(t)
	p.give(shell("printf a%04096d 7 >report"))
	result := *p.nextExchange().exchange().Result
	equal(t, "the report", string(result.Report), strings.Repeat("0", 4095)+"7")
	equal(t, "whether the exchange leaves it out", result.ReportLeftOut, false)

	result.Report = nil
	result.ReportLeftOut = true
	equal(t, "the last word's result", *p.lastWord().Result, result)
}

func TestLongStartErrorIsCutToFitTheLastWord(t *testing.T) {
	result := &protocol.Result{Ending: protocol.StartError, Error: strings.Repeat("<æ", 300)}
	text, err := encodeLastWord(protocol.LastWord{Process: "name", Number: 2, Result: result}, 300)
	check(t, err)
	var word protocol.LastWord
	check(t, json.Unmarshal(text, &word))
	kept := word.Result.Error
	if len(text) > 300 || kept == "" || !strings.HasPrefix(result.Error, kept) || word.Result.ReportLeftOut {
		t.Errorf("got %d bytes: %s", len(text), text)
	}
}
