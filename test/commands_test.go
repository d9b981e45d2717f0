package test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/client"
	"github.com/batchyard/batchyard/test/harness"
)

func clientCommands() *cobra.Command {
	root := &cobra.Command{Use: "batchyard", SilenceUsage: true, SilenceErrors: true}
	client.AddCommands(root)
	return root
}

// A commandResult is how a client command ended.
type commandResult struct {
	t      *testing.T
	args   []string
	code   int
	stdout string
	stderr string // with the error
}

// execute runs a client command in this process, which is quick enough for hundreds.
func execute(t *testing.T, stdin io.Reader, stderr io.Writer, args ...string) commandResult {
	root := clientCommands()
	var stdout strings.Builder
	root.SetIn(stdin)
	root.SetOut(&stdout)
	root.SetErr(stderr)
	root.SetArgs(args)
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()

	err := root.ExecuteContext(ctx)
	result := commandResult{t: t, args: args, stdout: stdout.String()}
	if err != nil {
		result.code = client.ExitRefused
		result.stderr = err.Error()
	}
	if exit, ok := errors.AsType[*client.Exit](err); ok {
		result.code = exit.Code
	}
	return result
}

// connectedAs adds the flags that make a command call as c does.
func connectedAs(c harness.Client, args []string) []string {
	return slices.Concat(args[:1], []string{"--server", c.URL, "--component", "compute", "--token", c.Token}, args[1:])
}

// script runs a command with no terminal.
func script(t *testing.T, c harness.Client, stdin string, args ...string) commandResult {
	var stderr strings.Builder
	result := execute(t, strings.NewReader(stdin), &stderr, connectedAs(c, args)...)
	result.stderr = stderr.String() + result.stderr
	return result
}

// want checks the exit code, and that the command printed each text on either stream.
func (r commandResult) want(code int, texts ...string) commandResult {
	r.t.Helper()
	if r.code != code {
		r.t.Errorf("%q exited with %d, want %d:\n%s%s", r.args, r.code, code, r.stdout, r.stderr)
		return r
	}
	for _, text := range texts {
		if !strings.Contains(r.stdout+r.stderr, text) {
			r.t.Errorf("%q: want %q in:\n%s%s", r.args, text, r.stdout, r.stderr)
		}
	}
	return r
}

func (r commandResult) wantNoWarning() {
	r.t.Helper()
	r.want(0)
	if strings.Contains(r.stderr, "warning") {
		r.t.Errorf("%q warned: %s", r.args, r.stderr)
	}
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "request.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func heldBatchWithID(id string) string {
	return `{"batchId": "` + id + `", "suspend": true, "jobScheduleDescriptions": [{"jobId": "job-of-` + id + `"}]}`
}

func leafCommands(cmd *cobra.Command) (leaves []*cobra.Command) {
	if !cmd.HasSubCommands() {
		return []*cobra.Command{cmd}
	}
	for _, child := range cmd.Commands() {
		leaves = append(leaves, leafCommands(child)...)
	}
	return leaves
}

// twoValues gives two values that a flag parses.
func twoValues(flag *pflag.Flag, serverURL string) (first, second string) {
	switch flag.Value.Type() {
	case "bool":
		return "false", "true"
	case "duration":
		return "1s", "2s"
	case "stringArray":
		return "A=1", "A=2"
	case "string":
		return serverURL, serverURL + "/"
	}
	return "1", "2"
}

func TestNoCommandChangesAnythingOnASlip(t *testing.T) {
	e := harness.New(t, harness.Config())
	t.Setenv("BATCHYARD_URL", e.URL)
	t.Setenv("BATCHYARD_COMPONENT", "")
	e.SubmitBatch(heldBatchWithID("nightly"))
	before := everything(e.Client)

	onlyRead := []string{
		"list", "get", "wait", "logs", "events", "results", "download", "webhooks failed", "usage", "schedule list", "schedule get",
	}
	mayBeBlank := []string{"token", "ca-file", "payload", "id", "delimiter"}
	plainLists := []string{"file", "each-file", "after", "depends-on"} // no value of these replaces another
	// What each of the other commands needs after its flags.
	needs := map[string][]string{
		"submit": {"-"}, "run": {"--", "true"}, "copy": {"nightly"}, "restart": {"nightly"}, "stop": {"nightly"},
		"suspend": {"nightly"}, "resume": {"nightly"}, "delete": {"nightly"}, "webhooks retry": {"nightly"},
		"update": {"nightly", "--priority=2"}, "pause": {}, "unpause": {}, "close": {"nightly"},
		"schedule set": {"daily", "--cron=@daily", "--", "true"}, "schedule run": {"daily"}, "schedule delete": {"daily"},
		"schedule suspend": {"daily"}, "schedule resume": {"daily"},
	}
	for _, cmd := range leafCommands(clientCommands()) {
		name := strings.TrimPrefix(cmd.CommandPath(), "batchyard ")
		if slices.Contains(onlyRead, name) {
			continue
		}
		rest, known := needs[name]
		if !known {
			t.Errorf("say here whether %s only reads, or else what arguments it needs", name)
			continue
		}
		// A command that is wrongly accepted must not wait for its job.
		words := strings.Fields(name)
		if name == "run" {
			words = append(words, "--timeout=2s")
		}
		try := func(args ...string) commandResult {
			var stderr strings.Builder
			result := execute(t, strings.NewReader(heldJob), &stderr, slices.Concat(words, args)...)
			result.stderr = stderr.String() + result.stderr
			return result
		}
		withFlags := func(flags ...string) commandResult { return try(slices.Concat(flags, rest)...) }

		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			option := "--" + flag.Name
			withFlags(option+"x=1").want(2, "unknown flag")
			if !slices.Contains(mayBeBlank, flag.Name) {
				withFlags("--strict", option+"=").want(2, flag.Name)
				withFlags("--strict", option+"= ").want(2, flag.Name)
			}
			first, second := twoValues(flag, e.URL)
			conflicts := name == "run" && flag.Name == "detach" // it cannot be combined with --timeout
			if !conflicts && !slices.Contains(plainLists, flag.Name) {
				withFlags("--strict", option+"="+first, option+"="+second).want(2, option, "more than once")
			}
		})
		withFlags("--component=..").want(2, "component")
		if !slices.Contains(rest, "nightly") {
			try("--", "").want(2)
			try("--", " ").want(2)
			continue
		}
		for _, blank := range []string{"", " ", "\t", "nightly/", "/job-of-nightly", "nightly/ "} {
			// A name that matches nothing is no error to webhooks retry, since deliveries outlive their batch.
			if name != "webhooks retry" || strings.TrimSpace(blank) == "" {
				try(slices.Concat([]string{blank}, rest[1:])...).want(2)
			}
			try(slices.Concat(rest, []string{blank})...).want(2)
		}
		for _, misspelt := range []string{"nihgtly", "@lastest", "@", "night"} {
			try(slices.Concat([]string{"--strict", misspelt}, rest[1:])...).want(2, misspelt)
		}
	}
	wantSame(t, "the batches and jobs", everything(e.Client), before)
}

func TestABlankFlagIsAWarningUnlessItWouldReachEveryJob(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(heldBatchWithID("nightly"))
	before := everything(e.Client)
	script(t, e.Client, "", "stop", "--all", "--component", "").want(2, "--component is empty")
	script(t, e.Client, "", "restart", "nightly", "--phase", "").want(2, "--phase is empty")
	script(t, e.Client, "", "copy", "nightly", "--phase", " ").want(2, "--phase is empty")
	wantSame(t, "the batches and jobs", everything(e.Client), before)

	script(t, e.Client, heldJob, "submit", "-", "--idempotency-key", "", "--id-column", "").want(0, "warning: --idempotency-key is empty")
	script(t, e.Client, "", "restart", "nightly", "--image-tag", "", "--component", "compute/").want(0, "warning: --image-tag is empty")
	script(t, e.Client, "", "delete", "nightly", "--component", "").want(0, "warning: --component is empty", b.Name+" is deleted")
}

func TestListingNamesWarnsOfABlankFilterAndStrictListsNone(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	b := e.SubmitBatch(heldBatch(1))
	for _, filter := range []string{"--selector", "--search", "--outcome", "--batch", "--since"} {
		script(t, e.Client, "", "list", filter, "", "-o", "name").want(0, "warning: "+filter+" is empty", b.Name)
		refused := script(t, e.Client, "", "list", filter, "", "-o", "name", "--strict").want(2, filter+" is empty")
		wantSame(t, "the names", refused.stdout, "")
	}
	script(t, e.Client, "", "list", "--selector", "").wantNoWarning()
}

func TestRetryingTheDeliveriesOfAnUnknownNameIsAWarning(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	webhook := "    notifications: {webhook: '" + e.URL + "/nowhere'}"
	if err := e.App.Reload(t.Context(), harness.Parse(t, harness.Config(webhook))); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	execute(t, nil, &stderr, "webhooks", "retry", "gone", "--server", e.URL, "--component", "compute").want(0)
	wantSame(t, "the warning", stderr.String(), "warning: no batch or job matches \"gone\"\n")
}

func TestADeletedIDIsNeverTakenForAPrefix(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	first := e.SubmitBatch(heldBatchWithID("exp-1"))
	e.SubmitBatch(heldBatchWithID("exp-10"))
	e.SubmitJob(`{"jobId": "solo-1", "suspend": true}`)
	e.SubmitJob(`{"jobId": "solo-10", "suspend": true}`)

	script(t, e.Client, "", "delete", "exp-1", first.Name, "exp-1", "solo-1").
		want(0, first.Name+` is deleted (batchId "exp-1")`, `(jobId "solo-1")`)
	before := everything(e.Client)
	again := func() {
		t.Helper()
		script(t, e.Client, "", "delete", "exp-1").want(2, `"exp-1" is already deleted`, first.Name)
		script(t, e.Client, "", "delete", "solo-1").want(2, `"solo-1" is already deleted`)
		script(t, e.Client, "", "stop", "job-of-exp-1").want(2, "already deleted", first.JobStatuses[0].Name)
		script(t, e.Client, "", "get", "exp-1/job-of-exp-10").want(2, "already deleted")
		wantSame(t, "the batches and jobs", everything(e.Client), before)
	}
	again()
	harness.Await(t, "the deleted rows to go", func() []string { return listedNames(t, e.Get("/jobs?includeRemoving")) },
		func(names []string) bool { return len(names) <= 2 })
	again()

	reused := e.SubmitBatch(heldBatchWithID("exp-1"))
	script(t, e.Client, "", "delete", "exp-1").want(0, reused.Name)
}

func TestScriptsAreWarnedAndStrictRefuses(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig())
	alice := withToken(e.Client, "submitter")
	bob := withToken(e.Client, "admin")
	script(t, alice, "", "get", "@mine").want(2, "there is no @mine")
	hers := alice.SubmitBatch(heldBatchWithID("hers"))
	script(t, alice, "", "suspend", "--strict", "@latest").wantNoWarning()
	his := bob.SubmitJob(heldJob)

	before := everything(alice)
	const odd = `{"suspend": true, "retries": 3}`
	script(t, alice, "", "delete", "--strict", "@latest").want(2, "submitted by admin", "@mine")
	script(t, alice, "", "delete", "--strict", "--yes", "her").want(2, "only the start", hers.Name)
	script(t, alice, odd, "submit", "--strict", "-").want(2, "unknown field retries")
	script(t, alice, odd, "submit", "--strict", "--dry-run", "-").want(2, "unknown field retries")
	script(t, alice, `{"retries": 3}`, "restart", "--strict", "--settings", "-", "hers").want(2, "unknown field retries")
	script(t, alice, "site,n\nTroms\xf8,1\n", "submit", "--strict", "--each", "-", writeFile(t, heldJob)).want(2, "Windows-1252")
	wantSame(t, "the batches and jobs", everything(alice), before)

	script(t, alice, "", "get", "@mine").want(0, hers.Name)
	script(t, alice, "", "get", "her").wantNoWarning()
	script(t, alice, "", "stop", "--strict", "@mine/job-of-hers").want(0, hers.JobStatuses[0].Name)
	script(t, bob, "", "suspend", "--strict", "@mine").want(0, his.Name)

	script(t, alice, "", "delete", "@latest").want(0, "warning", his.Name+" is deleted")
	script(t, alice, "", "delete", "her").want(0, "warning", hers.Name+" is deleted")
	submitted := script(t, alice, odd, "submit", "-").want(0)
	wantSame(t, "warnings", strings.Count(submitted.stderr, "unknown field retries"), 1)
}

func TestADryRunStatesTheCapOfAnOpenEndedBatch(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	const open = `{"until": "succeeded < 0", "maxParallel": 2, "jobScheduleDescriptions": [{}]}`
	script(t, e.Client, open, "submit", "--dry-run", "-").want(0, "starts with 2 jobs", "up to 100000")
	planned := harness.Decode[api.BatchStatus](t, e.Post("/batches?dryRun", open))
	if planned.Count != 100_000 || !strings.Contains(planned.Message, "up to 100000") {
		t.Errorf("the dry run gave the count %d and the message %q", planned.Count, planned.Message)
	}
}
