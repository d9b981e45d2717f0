package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
)

func TestAJobWaitsForItsStartTimeUntilThatIsMoved(t *testing.T) {
	c := user(t, "later").with("TZ=Asia/Tokyo")
	run := c.start("run", "--id", "late", "--at", "2099-03-01 22:00", "--", "echo", "at last")
	run.await(1, "Scheduled")
	job := decoded[api.JobStatus](c.ok("get", "late", "-o", "json"))
	if want := time.Date(2099, 3, 1, 13, 0, 0, 0, time.UTC); !job.StartAt.Equal(want) {
		t.Errorf("it starts at %v, want %v", job.StartAt, want)
	}
	c.ok("run", "--dry-run", "--at", "2099-03-01T13:00Z", "--", "true").says("It starts on Sun 2099-03-01 22:00 JST")
	c.ok("get", "late").prints("Starts: Sun 2099-03-01 22:00 JST (in ")
	c.ok("logs", "late").says("It starts on Sun 2099")
	c.ok("resume", "late").says("still waits", "update "+job.Name+" --at now")
	c.ok("update", "late", "--in", "3d").prints("job " + job.Name).says("It starts on")
	run.await(2, "It starts on")
	c.ok("update", "late", "--at", "now")
	run.wait().exited(0).printsOnly("at last\n").says("It starts on Sun 2099-03-01 22:00 JST")

	// The flag wins over the file, and a time that has passed is likely a slip.
	const inFile = `{"startAt": "2099-01-01T00:00:00Z", "command": ["true"]}`
	c.reading(inFile).ok("submit", "-").says("It starts on Thu 2099-01-01 09:00 JST")
	c.reading(inFile).ok("submit", "-", "--at", "now", "--wait")
	c.exits(2, "run", "--strict", "--at", "2020-01-01 10:00", "--", "true").says("has passed")
	c.exits(2, "run", "--at", "", "--", "true").says("--at is empty")

	// The same --in means a later time in a repeat. A longer one stands in for the time that has passed.
	key := "--idempotency-key=" + job.Name
	c.ok("run", "-d", key, "--in", "60m", "--", "true")
	c.exits(2, "run", "-d", key, "--in", "61m", "--", "true").says("a new key would run it twice")
}

func TestAnOpenBatchTakesJobsAndEachCommandWaitsForItsOwn(t *testing.T) {
	c := user(t, "open").among(map[string]string{"greeting": "hello", "rows.csv": "site\nnorth\nsouth\n"})
	// Yesterday's batch has the same id, and is no candidate for --into or close.
	c.submit(`{"batchId": "inbox", "open": true, "priority": 1}`)
	c.ok("close", "inbox")
	name := strings.TrimSpace(c.ok("run", "--id", "inbox", "--open", "--reuse-pods").stdout)
	waiting := c.start("wait", name)
	inTurn := c.start("logs", name, "-f")
	sideBySide := c.start("logs", name, "-f", "--prefix")
	waiting.await(1, "batchyard close "+name)

	held := strings.TrimSpace(c.ok("run", "-d", "--into", "inbox", "--id", "held", "--in", "1h", "--", "true").stdout)
	c.ok("get", held).prints("Id: held", "Reason: Scheduled")
	c.ok("stop", held)
	c.ok("run", "--into", "inbox", "--id", "first", "--file", "greeting", "--", "cat", "greeting").
		printsOnly("hello").says("batchyard close " + name)

	sweep := []string{
		"run", "--into", name, "--each", "rows.csv", "--id-column", "site", "--depends-on", "first",
		"--idempotency-key", name, "--", "sh", "-c", `echo "at $0"; [ $0 = north ]`, "${row.site}",
	}
	c.ok(append([]string{"run", "--dry-run"}, sweep[1:]...)...).says("adds 2 jobs")
	added := c.exits(1, sweep...).says("Job south failed", "1 succeeded, 1 failed").stdout
	c.exits(1, sweep...).printsOnly(added)
	c.reading(`{"command": ["true"], "labels": {"from": "file"}}`).ok("submit", "-", "--into", "inbox", "--wait").says("1 succeeded")
	c.ok("get", name).prints("Open: yes", "3 succeeded, 1 failed, 1 stopped")

	c.ok("close", "inbox")
	waiting.wait().exited(1).says("3 succeeded, 1 failed, 1 stopped")
	inTurn.wait().exited(0).prints("==> first", "hello", "at south")
	sideBySide.wait().exited(0).prints("first | hello", "south | at south")
	c.exits(2, "run", "--into", name, "--", "true").says("open")
}

func TestRunOpenEndsWithItsOwnJobAndIntoLeavesTheBatchAlone(t *testing.T) {
	c := user(t, "open-refusals").among(map[string]string{"fail.sh": "exit 1"})
	c.ok("run", "--id", "box", "--open", "--file", "fail.sh", "--", "echo", "first").printsOnly("first\n").says("The batch is open")

	c.exits(2, "run", "--into", "box", "--max-parallel", "2", "--", "true").says("--max-parallel applies to a whole batch")
	c.reading(`{"batchId": "b", "priority": 2, "jobScheduleDescriptions": [{}]}`).
		exits(2, "submit", "-", "--into", "box").says("leave out batchId, priority")
	c.exits(2, "run", "--into", "", "--", "true").says("--into is empty")
	c.exits(2, "run", "--depends-on", "a", "--", "true").says("needs --into")
	c.exits(2, "run", "--into", "box", "--depends-on", "nobody", "--", "true").says("dependsOn", "nobody")
	unnamed := decoded[[]api.JobStatus](c.ok("list", "--batch", "box", "-o", "json"))[0].Name
	c.exits(2, "run", "--into", "box", "--depends-on", unnamed[len(unnamed)-8:], "--", "true").says("only a job with an --id")
	c.ok("get", "box").prints("Jobs: 1 succeeded")

	// The job gets the file from the batch.
	c.exits(1, "run", "--into", "box", "--id", "a", "--", "sh", "fail.sh").lacks("hint:")
	c.ok("run", "--dry-run", "--into", "box", "--depends-on", "box/a", "--", "true")
}
