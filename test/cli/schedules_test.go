package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestAScheduleIsSetRunSuspendedAndDeleted(t *testing.T) {
	c := user(t, "schedules").with("TZ=UTC").among(map[string]string{"report.sh": `echo "report for $1"`})
	set := []string{
		"schedule", "set", "yearly", "--cron", "0 3 1 1 *", "--time-zone", "Asia/Tokyo",
		"--file", "report.sh", "--matrix", "site=north,south",
	}
	command := []string{"--", "sh", "report.sh", "${row.site}"}
	c.ok(append(append(set, "--dry-run"), command...)...).prints("sh report.sh south").says("not stored", "03:00 JST")
	c.ok("schedule", "list").says("No schedules")
	c.ok(append(set, command...)...).prints("-01-01 03:00 JST", "18:00 your time")

	run := strings.TrimSpace(c.ok("schedule", "run", "yearly", "--wait").says("2 succeeded").stdout)
	c.ok("logs", run+"/site=south").printsOnly("report for south\n")
	c.ok("get", "yearly").prints(run, "Schedule: yearly")
	c.ok("list", "schedules").prints("yearly anonymous 0 3 1 1 * Asia/Tokyo in ", "ago Succeeded")
	c.exits(2, "list", "schedules", "-l", "team=none", "-o", "name").says("--selector filters only").printsOnly("")
	c.ok("schedule", "get", "yearly").prints(run+" Succeeded", "path: report.sh")
	c.ok("__complete", "schedule", "get", "y").prints("yearly")

	c.ok("schedule", "suspend", "yearly").prints("is suspended")
	if s := decoded[api.Schedule](c.ok("schedule", "resume", "yearly", "--user", "anonymous", "-o", "json")); s.NextRun.IsZero() {
		t.Errorf("after the resume: %+v", s)
	}
	c.exits(2, "schedule", "delete", "yearly", "--user", "nobody").says("nobody has no schedule")
	c.ok("schedule", "delete", "yearly")
	c.exits(2, "schedule", "get", "yearly").says("yearly")
}

func TestAScheduleIsReplacedOpenlyAndItsRunsGoByItsName(t *testing.T) {
	c := user(t, "scheduled-runs").among(map[string]string{"rep.sh": "echo reported"})
	set := func(flags ...string) result {
		return c.ok(slices.Concat([]string{"schedule", "set", "rep", "--cron", "@yearly"}, flags, []string{"--", "sh", "rep.sh"})...)
	}
	set("--suspended", "--time-zone", "Asia/Tokyo").says("Send it with --file rep.sh")
	c.exits(2, "logs", "rep").says("batchyard schedule get rep")
	c.exits(1, "schedule", "run", "rep", "--wait").says("hint: rep.sh is a file on this machine")
	c.ok("get", "b").says(`every name starts with "b"`)

	set("--file", "rep.sh").prints("is suspended").says("Replaced", "--time-zone changes from Asia/Tokyo to UTC", "still suspended")
	c.ok("schedule", "run", "rep", "--wait").printsOnly("reported\n")
	c.ok("logs", "rep").printsOnly("reported\n")
	set("--file", "rep.sh", "--suspended=false").prints("next runs on")
}

func TestTheListOfSchedulesSaysWhyATickWasSkipped(t *testing.T) {
	c := user(t, "skipped").among(map[string]string{"held.yaml": "suspend: true\n"})
	c.ok("schedule", "set", "often", "held.yaml", "--cron", "@every 1s", "--concurrency", "forbid")
	defer c.ok("schedule", "delete", "often")
	poll(func() bool {
		return decoded[api.Schedule](c.ok("schedule", "get", "often", "-o", "json")).LastSkip != nil
	})
	c.ok("schedule", "list").prints("ago Waiting", "often: EarlierRunUnfinished")
}

func TestMistakesInAScheduleAreNamedAsTheyWereTyped(t *testing.T) {
	c := user(t, "refusals").among(map[string]string{"job.yaml": "backoffLimit: -1\n"})
	set := func(args ...string) result { return c.exits(2, append([]string{"schedule", "set"}, args...)...) }
	set("a", "--cron", "nightly", "--time-zone", "Oslo", "--", "true").says("--time-zone:")
	set("a", "--cron", "0", "3", "x", "y", "z", "--", "true").says("Put the value of --cron")
	set("a", "--cron", "@daily").says("give a file, or a command")
	set("a", "--", "true").says("--cron must say")
	set("a", "job.yaml", "--cron", "@daily").says("job.yaml: backoffLimit")
	set("a", "job.yaml", "--cron", "@daily", "--cpu", "2").says("put that setting in job.yaml")
	set("a", "rep.sh", "--cron", "@daily").says("--file rep.sh -- sh rep.sh")
	c.exits(2, "schedule", "create", "a", "--cron", "@daily").says("batchyard schedule set")
	set("..", "--cron", "@daily", "--", "true").says("not a schedule's name")
}
