package scenarios_test

import (
	"context"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/client"
	"github.com/batchyard/batchyard/test/harness"
)

const (
	// simScript writes bytes that are not text, and reports a loss that sorts otherwise as text than as a number.
	simScript = `set -e
printf '%s %s\0\377' "$1" "$2" >"$BATCHYARD_OUTPUT_DIR/curve.bin"
loss=$(awk "BEGIN { print 1 / ($1 * $2) }")
echo "{\"metrics\": {\"loss\": $loss}}" >"$BATCHYARD_REPORT_FILE"
`
	brokenSimScript = `[ "$2" != 8 ] || { echo "too deep"; exit 3; }` + "\n" + simScript

	plotScript = `set -e
cd "$BATCHYARD_UPSTREAM_DIR"
mkdir "$BATCHYARD_OUTPUT_DIR/plots"
for folder in $(sed 's/.*"folder": *"\([^"]*\)".*/\1/' results.jsonl); do
  cat "$folder/curve.bin"
done >"$BATCHYARD_OUTPUT_DIR/plots/all.bin"
echo "plotted $(grep -c '"loss"' results.jsonl)"
`
)

// A laptop is a user's directory and command line.
type laptop struct {
	t      *testing.T
	server string
	dir    string
}

func (l laptop) write(name, text string) (path string) {
	path = filepath.Join(l.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		l.t.Fatal(err)
	}
	return path
}

func (l laptop) read(name string) string {
	return string(harness.Must(os.ReadFile(filepath.Join(l.dir, name)))(l.t))
}

// batchyard runs a command, and checks its exit code and some of what it says on standard error.
func (l laptop) batchyard(wantCode int, wantSaid string, args ...string) (stdout string) {
	l.t.Helper()
	ctx, cancel := context.WithTimeout(l.t.Context(), harness.Patience)
	defer cancel()
	var out, said strings.Builder
	root := &cobra.Command{SilenceUsage: true}
	client.AddCommands(root)
	root.SetArgs(append([]string{args[0], "--server", l.server}, args[1:]...))
	root.SetOut(&out)
	root.SetErr(&said)

	code := 0
	if err := root.ExecuteContext(ctx); err != nil {
		code = client.ExitRefused
		if exit, ok := errors.AsType[*client.Exit](err); ok {
			code = exit.Code
		}
	}
	if code != wantCode || !strings.Contains(said.String(), wantSaid) {
		l.t.Fatalf("%q exited with %d, want %d and %q:\n%s%s", args, code, wantCode, wantSaid, out.String(), said.String())
	}
	return out.String()
}

func TestAScriptOnALaptopEndsAsResultsOnTheLaptop(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	// Parallel tests share one current directory, so the scripts are named by absolute paths. A job gets their last names.
	l := laptop{t: t, server: e.URL, dir: t.TempDir()}

	l.batchyard(client.ExitFailed, "4 succeeded, 2 failed",
		"run", "--id", "grid", "--file", l.write("sim.sh", brokenSimScript), "--outputs", "--reuse-pods",
		"--matrix", "rate=0.1,0.01", "--matrix", "depth=2,4,8", "--", "sh", "sim.sh", "${row.rate}", "${row.depth}")

	l.batchyard(0, "6 succeeded", "restart", "grid", "--failed", "--file", l.write("sim.sh", simScript), "--wait")

	printed := l.batchyard(0, "batchyard download",
		"run", "--after", "grid", "--upstream", "--file", l.write("plot.sh", plotScript), "--outputs", "--", "sh", "plot.sh")
	mustEqual(t, "the last step's output", printed, "plotted 6\n")

	table := l.batchyard(0, "", "results", "grid", "--sort", "metrics.loss", "-o", "csv")
	var sorted []string
	for _, cells := range harness.Must(csv.NewReader(strings.NewReader(table)).ReadAll())(t) {
		sorted = append(sorted, cells[0]+" "+cells[1]+" "+cells[6])
	}
	mustEqual(t, "the sorted results", strings.Join(sorted, ", "),
		"rate depth metrics.loss, 0.1 8 1.25, 0.1 4 2.5, 0.1 2 5, 0.01 8 12.5, 0.01 4 25, 0.01 2 50")

	out := filepath.Join(l.dir, "out")
	l.batchyard(0, "Downloaded 1 file", "download", "@mine", "--to", out)
	mustEqual(t, "the plot", l.read("out/0/plots/all.bin"),
		"0.1 2\x00\xff0.1 4\x00\xff0.1 8\x00\xff0.01 2\x00\xff0.01 4\x00\xff0.01 8\x00\xff")

	l.batchyard(0, "Downloaded 6 files", "download", "grid", "--to", out)
	mustEqual(t, "a restarted job's output", l.read("out/rate=0.01,depth=8/curve.bin"), "0.01 8\x00\xff")
}
