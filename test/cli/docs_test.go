package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

var (
	shellBlock  = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")
	nameInReply = regexp.MustCompile(`"name":"([^"]+)"`)
	// startsAServer matches the lines that are skipped. The shared dev server and the demo's own test cover them.
	startsAServer = regexp.MustCompile(`(?m)^(make |go install |batchyard dev).*$`)
)

func TestTheCommandsInTheManualWork(t *testing.T) {
	c := user(t, "")
	run := func(page string) result {
		text, err := os.ReadFile("../../" + page)
		if err != nil {
			t.Fatal(err)
		}
		script := `curl() { command curl --fail --silent --show-error "$@"; }` + "\n"
		for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
			script += startsAServer.ReplaceAllString(block[1], "")
		}
		script = strings.ReplaceAll(script, "localhost:8080", strings.TrimPrefix(dev.env["BATCHYARD_URL"], "http://"))
		return c.startProgram("sh", "-e", c.file("page.sh", script)).wait().exited(0)
	}

	replies := run("README.md").prints(`"name":"batch-default`)
	firstJob := nameInReply.FindStringSubmatch(replies.stdout)[1]
	c.ok("logs", firstJob, "--follow").printsOnly("hello\n")
	c.ok("wait", "@latest")
	run("docs/quickstart.md").
		prints(
			"hello Job:",
			"primes=958",
			"lost my connection",
			"Tromsø,007,12.5,40,Tromsø,Succeeded,,0,500,",
			"exit code 1",
			"picky Succeeded 3/3",
			"is deleted",
		).
		says("| FIXED is not set")
}
