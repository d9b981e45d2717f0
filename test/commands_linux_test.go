package test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/batchyard/batchyard/test/harness"
)

// openTerminal gives both ends of a new pseudo-terminal: the person's and the program's.
func openTerminal(t *testing.T) (person, program *os.File) {
	t.Helper()
	person = harness.Must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))(t)
	t.Cleanup(func() { person.Close() })
	if err := unix.IoctlSetPointerInt(int(person.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number := harness.Must(unix.IoctlGetInt(int(person.Fd()), unix.TIOCGPTN))(t)
	program = harness.Must(os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0))(t)
	return person, program
}

// typing runs a command on a terminal, at which the keys are typed.
func typing(t *testing.T, c harness.Client, keys string, args ...string) commandResult {
	t.Helper()
	person, program := openTerminal(t)
	harness.Must(person.WriteString(keys))(t)
	result := execute(t, program, program, connectedAs(c, args)...)
	program.Close()
	screen, _ := io.ReadAll(person) // Linux ends a closed terminal with an error
	result.stderr = string(screen) + result.stderr
	return result
}

func TestATerminalIsAskedBeforeADoubtfulChange(t *testing.T) {
	t.Setenv("CI", "")
	e := harness.New(t, guardedConfig())
	alice := withToken(e.Client, "submitter")
	alice.SubmitBatch(heldBatchWithID("hers"))
	his := withToken(e.Client, "admin").SubmitBatch(heldBatchWithID("his"))
	odd := writeFile(t, "suspend: true\nretries: 3\n")
	const question = "[y/N]"

	before := everything(alice)
	for _, no := range []string{"n\n", "\n", "\x04", "yes please\n"} {
		typing(t, alice, no, "delete", "@latest").want(2, "submitted by admin", his.Name, question, "nothing was done")
	}
	typing(t, alice, "n\n", "stop", "her").want(2, "only the start", question)
	typing(t, alice, "n\n", "submit", odd).want(2, "unknown field retries", question)
	wantSame(t, "the batches and jobs", everything(alice), before)

	wantNoQuestion := func(args ...string) {
		t.Helper()
		result := typing(t, alice, "n\n", args...).want(0)
		if strings.Contains(result.stderr, question) {
			t.Errorf("%q asked: %s", args, result.stderr)
		}
	}
	wantNoQuestion("suspend", "@mine")
	wantNoQuestion("suspend", "his")
	wantNoQuestion("suspend", "--yes", "@latest")
	wantNoQuestion("submit", "--dry-run", odd)
	typing(t, alice, "y\n", "delete", "@latest").want(0, question, his.Name+" is deleted")
	typing(t, alice, "YES\n", "submit", odd).want(0, question, "To follow: batchyard wait ")

	t.Setenv("CI", "true")
	wantNoQuestion("suspend", "her")
}
