package cli_test

import (
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestAScriptIsSentMendedAndItsOutputsComeBack(t *testing.T) {
	const script = "#!/bin/sh\ncat data/in.txt data/empty >\"$BATCHYARD_OUTPUT_DIR/copy.txt\"\n"
	c := user(t, "files").among(map[string]string{"bin/go": script + "exit 3", "data/in.txt": "first", "data/empty": ""})

	c.exits(1, "run", "--", "sh", "bin/go").says("Send it with --file bin/go")
	c.exits(1, "download", "@mine").says("has no outputs", "--outputs")

	run := []string{"--id", "job", "--file", "bin/go", "--file", "data", "--outputs", "-e", "A=1 2", "--", "bin/go", "$HOME"}
	c.ok(append([]string{"run", "--dry-run"}, run...)...).says("It sends 3 files", "bin/go, data/empty, data/in.txt")
	failed := c.exits(1, append([]string{"run"}, run...)...).says("Uploaded 3 files", "code 3", "batchyard download batch-files")
	if strings.Contains(failed.stderr, "hint") {
		t.Errorf("a file that was sent is suggested:\n%s", failed.stderr)
	}
	c.ok("download", "job", "--to", "out").says("Downloaded 1 file (5 bytes) to out/", "1 job that did not succeed")
	c.finds("out/copy.txt", "first")

	c.write("bin/go", script)
	c.write("data/in.txt", "second")
	c.ok("restart", "job", "--file", ".", "--wait").says("Uploaded 2 files") // out/copy.txt has the bytes of the old input
	c.ok("get", "job").prints(
		"Attempt 1: Command: bin/go '$HOME' Variables: A='1 2' Files: bin/go, data/empty, data/in.txt",
		"bin/go (changed), data/in.txt (changed)",
		"OUTPUT SIZE copy.txt 6 bytes",
	)
	c.exits(2, "download", "job", "--to", "out").says("out/copy.txt is there already and differs")
	c.ok("download", "job", "--to", "out", "--attempt", "1").says("Downloaded 0 files", "had 1 already")
	c.exits(1, "download", "job", "--to", "out", "--attempt", "3").says("no attempt 3")
	c.ok("download", "job", "--to", "out", "--overwrite")
	c.finds("out/copy.txt", "second")

	c.ok("run", "--after", "job", "--upstream", "--outputs", "--", "sh", "-c", `cat "$BATCHYARD_UPSTREAM_DIR/job/copy.txt"`).
		printsOnly("second").
		says("nothing was written under $BATCHYARD_OUTPUT_DIR")
}

func TestAnIDThatBatchesShareMeansTheNewestUnlessItIsChanged(t *testing.T) {
	c := user(t, "newest") // of its own, or @mine could be another test's batch
	const held = "batchId: twin\nsuspend: true\ncommand: [x]\noutputs: true\n"
	c.submit(held)
	newest := c.submit(held + "count: 2")

	c.ok("get", "twin").prints(newest, "2 waiting").says("this is the newest, " + newest)
	c.exits(1, "download", "twin").says(newest, "has not ended")
	c.exits(2, "stop", "twin").says("more than one", "The newest with this id is "+newest, "@mine")
	for _, planned := range []result{
		c.ok("run", "--after", "twin", "--dry-run", "--strict", "-o", "json", "--", "x"),
		c.reading("command: [x]\nafter: ['@mine']").ok("submit", "-", "--dry-run", "--strict", "-o", "json"),
	} {
		if after := decoded[api.BatchStatus](planned).After; len(after) != 1 || after[0] != newest {
			t.Errorf("%q comes after %q, want %s", planned.args, after, newest)
		}
	}
}

// The Python package gives a job with "after" and the batch around it the same id.
func TestAnIDThatABatchSharesWithItsOnlyJobMeansTheBatch(t *testing.T) {
	c := user(t, "sweeps")
	alone := c.submit("suspend: true\ncommand: [x]\nbatchId: alone\njobId: alone")
	c.ok("get", "alone").prints(alone, "1 waiting")

	c.submit("batchId: pair\nsuspend: true\njobScheduleDescriptions: [{jobId: pair}, {jobId: other}]")
	c.exits(2, "get", "pair").says("more than one")
}

func TestRunMakesABatchOfItsFlags(t *testing.T) {
	c := user(t, "default").among(map[string]string{"in/a.txt": "a", "in/b.txt": "b", "sites.csv": "site;size\nnorth;1Mi\n"})
	plan := func(args ...string) api.BatchStatus {
		t.Helper()
		return decoded[api.BatchStatus](c.ok(append([]string{"run", "--dry-run", "--strict", "-o", "json"}, args...)...))
	}

	batch := plan("--id", "all", "--each", "sites.csv", "--id-column", "site", "--each-file", "in/*.txt", "--matrix", "k=1,$$",
		"--file", "sites.csv", "--memory", "${row.size}", "--gpu", "2", "--max-parallel", "3", "--", "wc", "${row.file}", "$K${row.k}")
	if batch.BatchID != "all" || batch.MaxParallel != 3 || len(batch.JobStatuses) != 4 {
		t.Fatalf("got %+v", batch)
	}
	last := batch.JobStatuses[3]
	settings := last.Resolved
	got := []string{last.JobID, settings.Resources.Limits["memory"], settings.Node.GpuCount}
	got = append(got, settings.Command...)
	for _, file := range settings.Files {
		got = append(got, file.Path)
	}
	if want := "north,b.txt,k=$$ 1Mi 2 wc in/b.txt $$K$$$$ sites.csv in/b.txt"; strings.Join(got, " ") != want {
		t.Errorf("the last job has %q, want %q", got, want)
	}
	if total := plan("--count", "3", "--", "true").Counts.Total; total != 3 {
		t.Errorf("--count 3 makes %d jobs", total)
	}

	for args, want := range map[string]string{
		"--each-file in/a.txt in/b.txt --outputs -- wc": "--each-file '*.txt'",
		"--each-file in/a.txt in/b.txt wc":              "--each-file '*.txt'",
		"--matrix k=1, 2 -- echo":                       "commas and no spaces",
		"--matrix k=1 -- echo ${row.j}":                 `no column "j"`,
		"--matrix k=1Mi,lots --memory ${row.k} -- true": "k=lots: resources",
		"--matrix k=1 --payload x -- true":              "row is its payload",
		"--strict -- echo ${row.k}":                     "no --matrix",
		"--outputs out --file sites.csv -- wc":          "out would be taken for the command",
		"--upstream -- true":                            "name them with --after",
		"--dependency-rule Later -- true":               "Succeeded or Ended",
		"--max-parallel 2 -- true":                      "a single job",
		"--after nothing-at-all -- true":                `after: no batch or job matches "nothing-at-all"`,
		"--file gone.py -- true":                        "cannot read gone.py",
	} {
		c.exits(2, append([]string{"run", "--dry-run"}, strings.Fields(args)...)...).says(want)
	}
}

func TestARestartSaysWhatItsFilesChangeAndForWhichJobs(t *testing.T) {
	c := user(t, "sweeps").among(map[string]string{"src/s.sh": `exit "$1" # and not BATCHYARD_OUTPUT_DIR`, "s.sh": "true"})
	const name = "mended"
	c.exits(1, "run", "--id", name, "--file", "src/s.sh", "--matrix", "k=0,1", "--reuse-pods", "--", "sh", "src/s.sh", "${row.k}").
		says("only with --outputs")

	c.exits(2, "restart", name, "--file", "s.sh", "--strict").says("--file adds s.sh", "does not replace src/s.sh")
	c.ok("restart", name, "--failed", "--file", "src/s.sh").says("--file replaces src/s.sh", "only the restarted jobs")
	if all := c.ok("restart", name, "--file", "src/s.sh"); strings.Contains(all.stderr, "only the restarted") {
		t.Errorf("a restart of every job says:\n%s", all.stderr)
	}
}

func TestSubmitExplainsWhatItCannotFillInOrSend(t *testing.T) {
	c := user(t, "default")
	c.reading("command: [echo, '${row.site}']").ok("submit", "-", "--dry-run", "--strict").says("${row.site} stays as it is")
	c.ok("run", "--dry-run", "--matrix", "rate=1", "--", "echo", "$row.rate").says("with braces, as ${row.rate}")
	for _, files := range []string{"[sim.py]", "[{path: sim.py}]", "sim.py"} {
		c.reading("command: [x]\nfiles: "+files).exits(2, "submit", "-").says("give --file PATH")
	}
}
