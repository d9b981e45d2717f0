//go:build upgrade

package upgrade_test

import (
	"context"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/test/harness"
)

// A cli is one version's command line, pointed at one replica.
type cli struct {
	t      *testing.T
	binary string
	server *replica
}

// expect runs a command that must exit with the code and print the words, on either stream.
func (c cli) expect(code int, words string, args ...string) (stdout string) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), harness.Patience)
	defer cancel()
	cmd := command(ctx, c.binary, args...)
	cmd.Env = append(cmd.Env, "BATCHYARD_URL="+c.server.URL, "BATCHYARD_TOKEN="+c.server.Token)
	var out, errs strings.Builder
	cmd.Stdout = &out
	cmd.Stderr = &errs
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(out.String()+errs.String(), words) {
		c.t.Fatalf("batchyard %q: want exit code %d and %q, got %v and:\n%s%s", args, code, words, err, &out, &errs)
	}
	return strings.TrimSpace(out.String())
}

func TestReleasedCLIWorksWithTheNewServer(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, adminToken)
	c := cli{t, *oldBinary, in.serve(*newBinary)}
	template := writeFile(t, `batchId: rows
jobScheduleDescriptions:
  - command: [sh, -c, 'echo site $SITE; test $SITE = north || test -n "$FIXED"']
    variables: {SITE: '${row.site}'}`)
	rows := writeFile(t, "site,depth\nnorth,1\nsouth,2\n")

	c.expect(0, "hello\n", "run", "--", "echo", "hello")
	c.expect(1, "oops\n", "run", "--", "sh", "-c", "echo oops; exit 7")

	c.expect(0, "south", "submit", template, "--each", rows, "--id-column", "site", "--dry-run")
	name := c.expect(0, "", "submit", template, "--each", rows, "--id-column", "site")
	c.expect(1, "site south", "wait", "rows")
	c.expect(0, name, "list")
	c.expect(0, "compute", "list", "components")
	c.expect(0, "NonZeroExitCode", "get", "@latest/south")
	c.expect(0, "site north", "logs", "rows/north")
	c.expect(0, "south,2,south,Failed,NonZeroExitCode,1", "results", "rows", "-o", "csv")
	c.expect(0, "", "restart", "rows", "--failed", "--env", "FIXED=yes", "--wait")
	c.expect(0, `"outcome": "Succeeded"`, "get", "rows", "-o", "json")
	c.expect(0, "", "copy", name, "--env", "FIXED=yes", "--wait")

	held := harness.Jobs(harness.Shell(harness.UntilStopped))
	held.Suspend = true
	endless := c.expect(0, "", "submit", writeFile(t, harness.JSON(held)))
	c.expect(0, "", "update", endless, "--priority", "5")
	c.expect(0, "", "resume", endless)
	c.expect(0, "", "suspend", endless)
	c.expect(3, "", "wait", endless, "--timeout", "1s")
	c.expect(0, "", "stop", endless)
	c.expect(1, "", "wait", endless)
	c.expect(0, "", "delete", endless)

	c.expect(2, endless, "get", endless)
	c.expect(2, "timeLimitSeconds", "submit", writeFile(t, "timeLimitSeconds: -1"))
	c.expect(2, "token", "list", "--token", "wrong")
	c.server.terminate()
	c.expect(4, "cannot reach", "list")
}

func TestNewCLIKnowsWhatAnOldReplicaDeleted(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, adminToken)
	released := in.serve(*oldBinary)
	current := in.serve(*newBinary)
	deleted := released.SubmitBatch(`{"batchId": "exp-1", "suspend": true, "jobScheduleDescriptions": [{}]}`)
	kept := released.SubmitBatch(`{"batchId": "exp-10", "suspend": true, "jobScheduleDescriptions": [{}]}`)
	cli{t, *oldBinary, released}.expect(0, "", "delete", deleted.Name)

	cli{t, *newBinary, current}.expect(2, "already deleted", "delete", "exp-1")

	released.Get("/batches/" + kept.Name)
}

func TestNewCLIWorksWithAnOldReplica(t *testing.T) {
	t.Parallel()
	in := newInstallation(t, adminToken)
	c := cli{t, *newBinary, in.serve(*oldBinary)}

	c.expect(2, "retries", "submit", "--strict", writeFile(t, "retries: 3"))
	if jobs := c.expect(0, "", "list", "jobs", "-o", "name"); jobs != "" {
		t.Errorf("a strict submit with an unknown field made %s", jobs)
	}
	c.expect(0, "hello\n", "run", "--id", "greeting", "--", "echo", "hello")
	c.expect(0, "hello", "logs", "@latest", "--follow")
	c.expect(0, "Succeeded", "get", "greeting")
	c.expect(0, "greeting,Succeeded", "results", "greeting", "-o", "csv")
	c.expect(0, "unknown field reusePods", "submit", writeFile(t, "suspend: true"), "--reuse-pods")
	c.expect(0, "", "delete", "greeting")
}
