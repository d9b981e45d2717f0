package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")
	// typedCommand matches what follows the prompt in a transcript.
	typedCommand = regexp.MustCompile(`(?m)^\$ (.*)$`)
	// startsAServer matches the lines that are skipped. The shared dev server and the demo's own test cover them.
	startsAServer = regexp.MustCompile(`(?m)^(make |go install |batchyard dev).*$`)
)

func (c command) readPage(page string) string {
	text, err := os.ReadFile("../../" + page)
	if err != nil {
		c.t.Fatal(err)
	}
	return string(text)
}

// runPage runs a page's blocks of shell as one script.
func (c command) runPage(page string) result {
	script := `curl() { command curl --fail --silent --show-error "$@"; }` + "\n"
	for _, block := range shellBlock.FindAllStringSubmatch(c.readPage(page), -1) {
		script += startsAServer.ReplaceAllString(block[1], "")
	}
	script = strings.ReplaceAll(script, "curl localhost:8080", `curl "$BATCHYARD_URL"`)
	script = strings.ReplaceAll(script, "localhost:8080", strings.TrimPrefix(dev.env["BATCHYARD_URL"], "http://"))
	return c.runScript(script)
}

func (c command) runScript(script string) result {
	return c.startProgram("sh", "-e", c.file("page.sh", script)).wait().exited(0)
}

func TestTheHowTosWork(t *testing.T) {
	// The page downloads into the examples' folder, so it runs in a copy.
	c := user(t, "how-to").among(nil)
	const examples = "examples/how-to"
	if err := os.CopyFS(filepath.Join(c.dir, examples), os.DirFS("../../"+examples)); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(filepath.Join(c.dir, examples, "out")); err != nil {
		t.Fatal(err)
	}
	c.runPage("docs/how-to.md").prints(
		"rate 0.1, depth 4: loss 0.2000",
		"0.1111 rate=0.1,depth=8 0.2000 rate=0.1,depth=4",
		"rate 0.1, depth 6: loss 0.1429",
		"0 3 * * * Europe/Oslo",
		"8 texts/monday.txt",
		"3 texts/tuesday.txt",
	)
	c.exits(2, "schedule", "get", "nightly")
	c.ok("wait", "inbox").says("2 succeeded")

	c.finds(examples+"/out/words/monday.txt/count.txt", "8\n")
	c.finds(examples+"/out/north/clean.txt", "READINGS FROM NORTH\n")
	for _, output := range []string{"first/curve.csv", "grid/rate=0.1,depth=2/curve.csv", "ranking/0/ranking.txt", "nightly/curve.csv"} {
		if _, err := os.Stat(filepath.Join(c.dir, examples, "out", output)); err != nil {
			t.Error(err)
		}
	}
}

func TestTheCommandsInTheReadmeWork(t *testing.T) {
	c := user(t, "readme")
	var commands []string
	for _, typed := range typedCommand.FindAllStringSubmatch(c.readPage("README.md"), -1) {
		commands = append(commands, typed[1])
	}
	script := strings.Join(commands, "\n")
	script = strings.Replace(script, "--count 100000 --reuse-pods --max-parallel 16", "--count 50 --reuse-pods --max-parallel 2", 1)
	if strings.Contains(script, "--count 100000") {
		t.Fatal("the README's large batch has changed, and this test must still scale it down")
	}

	c.runScript(script).
		prints("rate=0.1 Succeeded - loss=0.2", "rate=0.01 Succeeded - loss=0.7143").
		says("2 succeeded", "50 succeeded")

	// The script's own `get` may have come before Kubernetes had looked for a node.
	waiting := c.start("wait", "train")
	waiting.await(1, "Unschedulable: 0/1 nodes are available: 1 Insufficient nvidia.com/gpu")
	c.ok("stop", "train")
}

func TestTheQuickStartWorks(t *testing.T) {
	user(t, "quickstart").runPage("docs/quickstart.md").
		prints(
			"hello Job:",
			"8 by 22.5 is 180",
			"Tromsø,007,12.5,40,Tromsø,Succeeded,,0,500,",
			"exit code 1",
			"still waiting",
			"primes=958",
			"lost my connection",
			"picky Succeeded 3/3",
			"is deleted",
		).
		says("| FIXED is not set")
}

func TestTheCommandsInTheConceptsWork(t *testing.T) {
	user(t, "concepts").runPage("docs/concepts.md").prints("it failed", "1 Failed NonZeroExitCode", "2 Succeeded")
}

func TestTheHowToForTwoTeamsWorks(t *testing.T) {
	c := operator(t, "two_teams")
	serve := c.start("serve", "--config", "examples/two-teams.yaml")
	c.with("BATCHYARD_URL="+logged(serve, "serving")).runPage("docs/two-teams.md").
		prints("done", "Owner train ops nvidia.com/gpu 0 8 0%", "GPU-HOURS", "seismic,")
}
