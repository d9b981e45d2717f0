package cli_test

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestRunShowsTheOutputOfEveryAttemptAndExitsAsTheJobDid(t *testing.T) {
	c := user(t, "run")
	script := `tr "\0" 0 <"$BATCHYARD_PAYLOAD_FILE"; echo "$A" "$0"`
	c.reading("\x00bytes ").ok("run", "--payload-file", "-", "-e", "A=1,2", "--", "sh", "-c", script, "$(A) $$").
		printsOnly("0bytes 1,2 $(A) $$\n")
	policy := c.file("settings.yaml", "restartPolicy: {when: OnFailure, maxRestarts: 1, backoffSeconds: 0}")
	c.exits(1, "run", "--settings", policy, "--", "sh", "-c", `echo "try $BATCHYARD_ATTEMPT"; exit 3`).
		printsOnly("try 1\ntry 2\n").says("Attempt 2", "Failed:", "code 3")
}

func TestFailuresAreExplainedSafelyAndRerun(t *testing.T) {
	c := user(t, "failures")
	c.reading(`
labels: {team: geo}
defaultRadixJobComponentConfig: {command: [sh, -c, 'printf "bad \033[2J input\n"; exit $CODE']}
jobScheduleDescriptions:
  - {jobId: good, variables: {CODE: 0}}
  - {jobId: "evil\e[31m", variables: {CODE: 5}}
`).exits(1, "submit", "-", "--wait").says(`Job evil\x1b[31m failed`, "code 5", `| bad \x1b[2J input`, "1 succeeded, 1 failed")
	c.ok("get", "@latest").prints(`evil\x1b[31m Failed NonZeroExitCode 1`, "Labels: team=geo")
	c.ok("logs", "@latest", "--failed").prints(`==> evil\x1b[31m`, "bad \x1b[2J input")
	c.ok("wait", "--selector", "team=geo", "--min-succeeded", "50%").says("1 of 2 succeeded")

	batch := decoded[api.BatchStatus](c.ok("restart", "@latest", "--failed", "--image-tag", "2", "-e", "CODE=0", "--wait", "-o", "json"))
	if batch.Outcome != api.OutcomeSucceeded {
		t.Errorf("after the restart: %+v", batch)
	}
	c.ok("get", "@latest/evil\x1b[31m").prints("1 Failed NonZeroExitCode 5", "localhost/busybox:2")
	c.ok("list", "--batch", "@latest").prints("good Succeeded - 1", `evil\x1b[31m Succeeded - 2`)
}

func TestASpreadsheetsRowsGoInAndComeBack(t *testing.T) {
	c := user(t, "rows")
	template := c.file("job.yaml", `
command: [sh, -c, 'echo "$0"; printf "{\"result\": %s}" "$(cat "$BATCHYARD_PAYLOAD_FILE")" >"$BATCHYARD_REPORT_FILE"', '${row.note}']
resources: {requests: {memory: '${row.memory}'}}`)
	const head = "Sites in May;;\r\n;;\r\nid;memory;note\r\n007;1Mi;=Troms\xf8 $(HOME) $$\r\n"

	c.exits(2, "submit", template, "--each", c.file("bad.csv", head+"008;lots;\r\n")).
		says("line 5 of", "bad.csv: resources.requests.memory")
	c.ok("list", "jobs", "-o", "json").printsOnly("[]\n")
	c.reading(head).ok("submit", template, "--each", "-", "--id-column", "id", "--wait").says("Windows-1252", "Read 1 row")
	c.ok("logs", "007").printsOnly("=Tromsø $(HOME) $$\n")
	c.ok("results", "@latest", "-o", "csv").
		prints("id,memory,note,jobId,phase,reason,exitCode,result,jobName", `007,1Mi,'=Tromsø $(HOME) $$,007,Succeeded,,0,"{""id"":""007"",`)
}

func TestNamesMayBeShortenedWhileTheyAreUnique(t *testing.T) {
	c := user(t, "names")
	night := c.submit("batchId: night\nsuspend: true\njobScheduleDescriptions: [{jobId: north}, {}]")
	nightly := c.submit(`{"batchId": "nightly", "suspend": true, "jobScheduleDescriptions": [{"jobId": "north"}]}`)
	single := c.submit(`{"jobId": "solo", "suspend": true}`)
	members := decoded[api.BatchStatus](c.ok("get", night, "-o", "json")).JobStatuses

	for reference, want := range map[string]string{
		"@latest": single, "night": night, "nightl": nightly, night[:40]: night, single[:46]: single,
		"night/north": members[0].Name, "night/" + members[1].Name[47:]: members[1].Name,
	} {
		if got := decoded[api.JobStatus](c.ok("get", reference, "-o", "json")).Name; got != want {
			t.Errorf("%s is %s, want %s", reference, got, want)
		}
	}
	c.exits(2, "delete", "solo", "batch-names").says("more than one", night, nightly, single)
	c.exits(2, "delete", "").says("empty")
	c.exits(2, "get", "night/south").says(`no batch or job matches "night/south"`)
	c.ok("__complete", "stop", "").prints("@latest", night[38:], nightly[38:], single[47:])
	c.ok("__complete", "stop", "batch-").prints(night, nightly, single)
	c.ok("list", "--limit", "1", "-o", "name").printsOnly(nightly + "\n").says("the first 1")
}

func TestABatchIsHeldChangedStoppedCopiedAndDeleted(t *testing.T) {
	c := user(t, "actions")
	name := c.submit(`{"batchId": "held", "suspend": true, "count": 3, "jobScheduleDescriptions": [{"command": ["true"]}]}`)
	waiting := c.start("wait", name)
	c.exits(3, "wait", name, "--timeout", "1s").says("timed out")
	c.ok("update", "held", "--count", "2", "--max-parallel", "1")
	c.ok("suspend", "held")
	c.ok("get", "held").prints("Status: Suspended", "Jobs: 2 waiting", "Max parallel: 1")
	waiting.await(1, "waits: Suspended")
	c.ok("stop", "held").prints("is stopping")
	waiting.wait().exited(1).says("Stopped: "+name, "2 stopped")
	c.exits(2, "stop", "held")

	copied := strings.TrimSpace(c.ok("copy", "held", "--wait").says("2 succeeded").stdout)
	c.ok("delete", name, copied)
	c.ok("list").printsOnly("").says("No batches")

	doomed := c.submit(`{"suspend": true}`)
	waiting = c.start("wait", doomed)
	waiting.await(1, "Suspended")
	c.ok("delete", doomed)
	waiting.wait().exited(1).says("was deleted")
}

func TestBadRequestsAreNamedAndStoreNothing(t *testing.T) {
	c := user(t, "refusals")
	c.exits(2, "submit", c.file("job.json", `{"backoffLimit": -1, "resources": {"limits": {"cpu": "lots"}}}`)).
		says("job.json: 2 problems", "backoffLimit", "resources.limits.cpu")
	c.exits(2, "submit", "-").says("standard input", "no request")
	c.reading(`{"jobId": "a", "comand": ["a"]}`).ok("submit", "-", "--dry-run").
		says("warning:", "command", "Nothing was submitted").
		prints("localhost/busybox:1")
	c.exits(2, "get", "@latest").says("nothing has been submitted")
	c.exits(2, "list", "--component", "nowhere").says("nowhere")
}

func TestEventsArePrintedUntilCtrlC(t *testing.T) {
	c := user(t, "events")
	name := c.submit(`{"jobId": "watched", "suspend": true, "command": ["true"]}`)
	lines := c.start("events")
	objects := c.start("events", "watched", "-o", "json")
	lines.await(1, "Waiting for events")
	objects.await(1, "Waiting for events")
	c.ok("resume", "watched")
	lines.await(1, name+"  watched  Succeeded")
	objects.await(1, `"phase":"Succeeded"`)
	for line := range strings.Lines(objects.signal(syscall.SIGINT).exited(0).stdout) {
		var event api.Event
		if err := json.Unmarshal([]byte(line), &event); err != nil || !strings.HasPrefix(name, event.Batch.Name) {
			t.Errorf("%v in %s", err, line)
		}
	}
}
