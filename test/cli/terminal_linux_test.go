package cli_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/mattn/go-runewidth"
	"golang.org/x/sys/unix"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/localstack/child"
	"github.com/batchyard/batchyard/test/harness"
)

const terminalColumns = 80

// A terminal is a command that writes to a pseudo-terminal. All that it shows is in stdout.
type terminal struct {
	*process
	drained chan struct{}
}

func (c command) startOnTerminal(args ...string) terminal {
	t := c.t
	t.Helper()
	person := harness.Must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))(t)
	t.Cleanup(func() { person.Close() })
	if err := unix.IoctlSetPointerInt(int(person.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	if err := unix.IoctlSetWinsize(int(person.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: terminalColumns}); err != nil {
		t.Fatal(err)
	}
	number := harness.Must(unix.IoctlGetInt(int(person.Fd()), unix.TIOCGPTN))(t)
	program := harness.Must(os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0))(t)
	defer program.Close()

	cmd := exec.Command("batchyard", args...)
	cmd.Dir = c.dir
	cmd.Env = append(os.Environ(), c.with("TERM=xterm", "NO_COLOR=1").env...)
	cmd.Stdout = program
	cmd.Stderr = program
	p := &process{t: t, args: args, child: harness.Must(child.Start(cmd, child.Kill))(t)}
	t.Cleanup(func() { p.signal(syscall.SIGKILL) })
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&p.stdout, person) // Linux ends a closed terminal with an error
	}()
	return terminal{process: p, drained: drained}
}

// screen waits for the command's end, and checks that no line was too wide for the terminal.
func (term terminal) screen() result {
	term.t.Helper()
	term.wait()
	<-term.drained
	r := term.wait()
	r.stdout = strings.ReplaceAll(r.stdout, "\r\n", "\n")
	for line := range strings.FieldsFuncSeq(r.stdout, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if runewidth.StringWidth(line) > terminalColumns {
			term.t.Errorf("%q wraps: %s", term.args, line)
		}
	}
	return r
}

func (c command) onTerminal(code int, args ...string) result {
	c.t.Helper()
	return c.startOnTerminal(args...).screen().exited(code)
}

func short(name string) string { return name[strings.LastIndexByte(name, '-')+1:] }

func TestATerminalListsShortNamesThatEveryCommandTakes(t *testing.T) {
	c := user(t, "short-names")
	first := c.submit(`{"jobId": "same", "suspend": true}`)
	batch := c.submit(`{"batchId": "same", "suspend": true, "count": 60, "jobScheduleDescriptions": [{}]}`)
	last := c.submit(`{"jobId": "same", "suspend": true}`)
	member := decoded[[]api.JobStatus](c.ok("list", "--batch", short(batch), "-o", "json"))[0].Name
	memberShown := short(batch) + "/" + short(member)

	// The batch has more jobs than the list has rows, and must not hide the job before it.
	rows := c.onTerminal(0, "list").prints(short(batch)+" same Suspended 0/60", short(first)+" same Waiting 0/1").stdout
	if strings.Count(rows, "\n") != 4 || strings.Index(rows, short(last)) > strings.Index(rows, short(first)) {
		t.Errorf("want three rows, the newest first:\n%s", rows)
	}
	c.onTerminal(0, "list", "jobs").prints(short(last)+" same", memberShown)
	c.onTerminal(0, "list", "-o", "name").printsOnly(batch + "\n")
	if piped := c.ok("list").prints(batch).stdout; strings.Count(piped, "\n") != 2 {
		t.Errorf("a script should get the batch alone:\n%s", piped)
	}

	for shown, want := range map[string]string{
		short(first): first, strings.ToUpper(short(batch)): batch, memberShown: member, short(member): member,
	} {
		if got := decoded[api.JobStatus](c.ok("get", shown, "-o", "json")).Name; got != want {
			t.Errorf("%s is %s, want %s", shown, got, want)
		}
	}
	c.ok("list", "jobs", "--search", memberShown, "-o", "name").printsOnly(member + "\n")
	c.ok("__complete", "get", short(first)[:2]).prints(short(first))
	after := c.submit(`{"suspend": true}`, "--strict", "--after", short(batch))
	c.ok("get", after).prints("After: " + batch)
	c.exits(2, "delete", short(first)[:7]).says("no batch or job matches")
	c.ok("delete", "--strict", short(first)).prints(first + " is deleted")

	// An id wins over a short name, but not in silence.
	c.submit(`{"suspend": true, "jobId": "` + short(last) + `"}`)
	c.exits(2, "delete", "--strict", short(last)).says("also the short name of " + last)
}

func TestOutputFitsEightyColumns(t *testing.T) {
	c := user(t, "narrow").among(map[string]string{"fit.sh": `
echo '{"metrics": {"loss": 0.123456789, "validation_accuracy": 0.5, "validation_perplexity": 17}}' >"$BATCHYARD_REPORT_FILE"
seq -s ' ' 100
exit 3`})
	sweep := []string{
		"--id", strings.Repeat("long-", 12), "--image-tag", "a-long-tag-with-the-date-2027-03-01-and-1.4.1",
		"--file", "fit.sh", "--matrix", "optimiser=stochastic-gradient-descent,adam", "--", "sh", "fit.sh", "${row.optimiser}",
	}
	c.onTerminal(0, append([]string{"run", "--dry-run"}, sweep...)...).prints("makes 2 jobs")
	c.onTerminal(1, append([]string{"run"}, sweep...)...).prints("2 failed", "batchyard restart --failed")
	c.onTerminal(0, "results", "@mine", "--sort", "loss").prints("0.123457", "stochastic-gradient-descent", "validation_perplexity;")
	c.onTerminal(0, "get", "@mine/optimiser=adam").prints("and-1.4.1", "Pod batch-")
	c.onTerminal(0, "get", "@mine").prints("optimiser=adam Failed NonZeroExitCode")
	c.onTerminal(0, "list", "-o", "wide").prints("2 failed anonymous")
	c.onTerminal(0, "list", "jobs", "-o", "wide").prints("NonZeroExitCode")
	c.onTerminal(0, "run", "--open", "--in", "2h").prints("It starts on", "batchyard close")
	c.onTerminal(0, "list").prints("starts in ", "open")
	c.onTerminal(0, "schedule", "set", "the-yearly-report", "--cron", "0,30 3 1 JAN *", "--time-zone", "America/Argentina/Buenos_Aires", "--")
	c.onTerminal(0, "schedule", "list").prints("the-yearly-report 0,30 3 1 JAN *")
	c.onTerminal(2, "restart", "@mine", "--upstream", "--replicas", "9").prints("replicas")
}

func TestATerminalShowsAllOfTheReasonForAWait(t *testing.T) {
	c := user(t, "long-reason")
	run := c.startOnTerminal("run", "--gpu", "1000", "--", "true")
	run.await(1, "nvidia.com/gpu")
	c.ok("stop", "@mine")
	run.screen().exited(1).prints("waits: Unschedulable:", "1 Insufficient nvidia.com/gpu")
}

func TestABatchsLogsAreFollowedSideBySide(t *testing.T) {
	c := user(t, "side-by-side")
	gate := c.among(nil)
	// Each slow job leaves a line unfinished until both have been seen to run.
	name := c.submit(fmt.Sprintf(`
suspend: true
defaultRadixJobComponentConfig:
  command: [sh, -c, 'echo up; printf half; until [ -e %s/open ]; do sleep 0.1; done; printf " whole"']
jobScheduleDescriptions:
  - {jobId: north}
  - {jobId: south}
  - jobId: retry
    command: [sh, -c, 'echo "try $BATCHYARD_ATTEMPT"; [ $BATCHYARD_ATTEMPT = 2 ]']
    restartPolicy: {when: OnFailure, maxRestarts: 1, backoffSeconds: 0}
`, gate.dir))
	following := c.startOnTerminal("logs", name, "-f")
	inTurn := c.start("logs", name, "-f")
	following.await(1, "No job has a log")
	c.ok("resume", name)
	following.await(2, "| up")
	gate.write("open", "")

	following.screen().exited(0).
		prints("north | half whole", "south | half whole", "retry | try 1", "retry #2 | try 2", "ended: 3 succeeded")
	inTurn.wait().exited(0).prints("==> north "+name, "up half whole ==> south")
}
