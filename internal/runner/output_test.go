//go:build unix

package runner

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

func TestBothOutputsGoIntoOneLogInOrder(t *testing.T) {
	p := startPod(t)
	equal(t, "the log", p.output(shell("echo a; echo b >&2; echo c")), "a\nb\nc\n")
}

func TestResultHasTheEndOfTheLogAndThePodsLogHasAll(t *testing.T) {
	p := startPod(t)
	job := shell("head -c 3000000 /dev/zero; printf end")
	job.LogBytes = 4
	equal(t, "the log", p.run(job).Log, protocol.LogPiece{Offset: 2_999_999, Text: []byte("\x00end")})
	equal(t, "the length of the pod's log", len(p.read("pod.log")), 3_000_003)

	job.LogBytes = 0
	equal(t, "the log when none is kept", p.run(job).Log, protocol.LogPiece{Offset: 3_000_003})
	job.LogBytes = 2 * protocol.MaxLogBytes
	equal(t, "the length of the longest log", len(p.run(job).Log.Text), protocol.MaxLogBytes)
}

func TestBannersHaveTheirOwnLinesAroundAJobsOutput(t *testing.T) {
	p := startPod(t)
	for _, name := range []string{"printf unfinished", "true", "echo a; echo b", "echo c"} {
		job := shell(name)
		job.Banner = "[" + name + "]"
		if log := p.output(job); strings.Contains(log, "[") {
			t.Errorf("the job's own log has the banner: %q", log)
		}
	}
	const want = `[printf unfinished]
unfinished
[printf unfinished] ended
[echo a; echo b]
a
b
[echo a; echo b] ended
[echo c]
c
[echo c] ended
`
	equal(t, "the pod's log", p.read("pod.log"), want)
}

func TestJobsGoOnWhenNobodyReadsThePodsLog(t *testing.T) {
	p := newPod(t)
	reader, writer, err := os.Pipe()
	check(t, err)
	defer writer.Close()
	check(t, reader.Close())
	p.cmd.Stdout = writer
	p.start()
	equal(t, "the log", p.output(jobOf("echo", "hello")), "hello\n")
	// The runner survives SIGPIPE, but must not make its jobs do so.
	wantEnd(t, p.run(shell("kill -PIPE $$")), protocol.Exited, 141)
}

func TestTailGivesTheEndOfWhatIsNotConfirmed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(0, 12).Draw(t, "limit")
		kept := newTail(limit)
		var all []byte
		confirmed := 0
		for _, text := range rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 0, 30)).Draw(t, "writes") {
			earlier := kept.unconfirmed()
			sent := len(all)
			kept.write(text)
			all = append(all, text...)
			if rapid.Bool().Draw(t, "confirm") {
				kept.confirm(earlier)
				confirmed = sent
			}
			from := max(confirmed, len(all)-limit)
			got := kept.unconfirmed()
			if got.Offset != int64(from) || string(got.Text) != string(all[from:]) {
				t.Fatalf("got %v, want %v from %d", got, all[from:], from)
			}
		}
	})
}
