package cli_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth/authtest"
	"github.com/batchyard/batchyard/internal/localstack"
)

const sharedConfig = `
defaultComponent: owners
usageLabels: [team]
budget: {jobs: 100}
components:
  - {name: owners, image: 'localhost/busybox:1'}
  - {name: selections, image: 'localhost/busybox:1'}
  - {name: inboxes, image: 'localhost/busybox:1'}
  - {name: priorities, image: 'localhost/busybox:1'}
  - {name: paused, image: 'localhost/busybox:1'}
  - {name: budgeted, image: 'localhost/busybox:1', ownerBudget: {cpu: 100m}}
auth:
  oidc:
    - issuer: %s
      audience: batchyard
      caFile: %s
      tokenFile: %s
      roles:
        - {claim: groups, value: staff, role: viewer}
        - {claim: groups, value: staff, role: submitter, scope: own}
  tokens:
`

// teams are the callers of one server.
type teams struct {
	ops    command // an admin
	geo    command // reaches only its own
	vision command // views all, and changes only its own
}

func startShared(c command) teams {
	issuer := authtest.NewIssuer(c.t)
	config := fmt.Sprintf(sharedConfig, issuer.URL, issuer.CAFile, issuer.TokenFile)
	addToken := func(flags ...string) string {
		entry := c.ok(append([]string{"token"}, flags...)...).stdout
		var made struct{ Token string }
		if err := yaml.Unmarshal([]byte(entry), &made); err != nil {
			c.t.Fatal(err)
		}
		config += entry[strings.Index(entry, "    - "):]
		return made.Token
	}
	ops := addToken("--name", "ops", "--role", "admin")
	geo := addToken("--name", "geo", "--scope", "own", "--max-priority", "0")
	vision := issuer.Token(map[string]any{"sub": "vision", "groups": "staff"})

	c = c.among(map[string]string{"config.yaml": config})
	serve := c.start("serve", "--config", "config.yaml", "--runner-image", localstack.RunnerImage)
	address := logged(serve, "serving")
	// Pods need the address to store outputs, and the port is known only now.
	c.write("config.yaml", config+"url: "+address+"\n")
	serve.child.Signal(syscall.SIGHUP)
	serve.await(1, "reloaded the configuration")

	c = c.with("BATCHYARD_URL=" + address)
	return teams{
		ops:    c.with("BATCHYARD_TOKEN=" + ops),
		geo:    c.with("BATCHYARD_TOKEN=" + geo),
		vision: c.with("BATCHYARD_TOKEN=" + vision),
	}
}

// in gives the callers to a subtest, which has a component to itself.
func (all teams) in(t *testing.T, component string) teams {
	move := func(c command) command {
		c.t = t
		return c.with("BATCHYARD_COMPONENT=" + component)
	}
	return teams{ops: move(all.ops), geo: move(all.geo), vision: move(all.vision)}
}

func (r result) lacks(texts ...string) result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.stdout+r.stderr, text) {
			r.t.Errorf("%q: want no %q in:\n%s%s", r.args, text, r.stdout, r.stderr)
		}
	}
	return r
}

func TestTeamsShareAServer(t *testing.T) {
	all := startShared(operator(t, "sharing"))
	sideBySide(t, map[string]func(*testing.T){
		"each reaches its own work by the usual names": func(t *testing.T) { checkOwners(all.in(t, "owners")) },
		"a selection changes only what it chooses":     func(t *testing.T) { checkSelections(all.in(t, "selections")) },
		"an id does not lead to another's open batch":  func(t *testing.T) { checkOpenBatches(all.in(t, "inboxes")) },
		"a flag sets the priority":                     func(t *testing.T) { checkPriority(all.in(t, "priorities")) },
		"a pause is explained wherever jobs wait":      func(t *testing.T) { checkPause(all.in(t, "paused")) },
		"a budget is explained and its use is summed":  func(t *testing.T) { checkBudget(all.in(t, "budgeted")) },
		"an admin is told whose schedules have a name": func(t *testing.T) { checkScheduleOwners(all.in(t, "owners")) },
	})
}

func checkScheduleOwners(as teams) {
	for _, owner := range []command{as.geo, as.vision} {
		owner.ok("schedule", "set", "yearly", "--cron", "@yearly", "--suspended", "--", "true")
	}
	as.ops.exits(2, "schedule", "suspend", "yearly").says("--user with one of", "geo", "vision")
}

func checkOwners(as teams) {
	const nightly = `
batchId: nightly
suspend: true
defaultRadixJobComponentConfig: {outputs: true}
jobScheduleDescriptions:
  - {jobId: north, command: [sh, -c, 'echo mapped | tee "$BATCHYARD_OUTPUT_DIR/map.txt"']}`
	geo := as.geo.submit(nightly)
	vision := as.vision.submit(nightly)
	ops := as.ops.submit(nightly)
	as.geo.reading("priority: 1\njobScheduleDescriptions: [{}]").exits(2, "submit", "-").says("priority")

	for _, reference := range []string{"nightly", "night", "@latest", "@mine"} {
		as.geo.ok("get", reference).prints(geo, "by geo").lacks(vision, ops)
	}
	as.geo.exits(2, "get", ops).says("no batch or job matches")
	as.geo.ok("__complete", "stop", "batch-").prints(geo).lacks(vision, ops)
	as.geo.ok("list", "--user", "ops", "-o", "name").printsOnly("")

	as.vision.ok("get", "nightly/north").prints(vision, "by vision")
	as.vision.ok("suspend", "nightly", "--strict").prints(vision)
	as.vision.exits(2, "stop", "@latest").says("submitted by ops")
	as.vision.ok("__complete", "get", "batch-").prints(geo, vision, ops)
	as.vision.ok("list", "--mine", "-o", "name").printsOnly(vision + "\n")
	as.vision.ok("list", "jobs", "--user", "geo", "-o", "wide").prints("USER", geo, " geo").lacks(vision, ops)
	as.ops.exits(2, "stop", "nightly").says("more than one", geo+" by geo", vision+" by vision")

	own := as.geo.start("events")
	others := as.vision.start("events", geo)
	own.await(1, "Waiting for events")
	others.await(1, "Waiting for events")
	as.ops.ok("stop", ops)
	as.geo.ok("resume", "nightly")
	as.vision.ok("resume", "nightly")
	for _, events := range []*process{own, others} {
		events.await(1, "north  Succeeded")
		events.signal(syscall.SIGINT).exited(0).lacks(ops)
	}
	as.vision.exits(2, "logs", geo+"/north").says("is not yours")
	for _, caller := range []command{as.geo, as.vision} {
		caller = caller.among(nil)
		caller.ok("wait", "nightly")
		caller.ok("logs", "nightly/north").printsOnly("mapped\n")
		caller.ok("download", "nightly")
		caller.finds("north/map.txt", "mapped\n")
	}
}

func checkOpenBatches(as teams) {
	const inbox = `{"batchId": "inbox", "open": true}`
	geo := as.geo.submit(inbox)
	ops := as.ops.submit(inbox)
	as.ops.ok("close", "inbox").prints(ops)
	as.ops.exits(2, "close", "inbox").says("more than one")
	as.ops.exits(2, "run", "--into", "inbox", "--", "true").says("more than one")
	as.geo.ok("get", geo).prints("Open: yes")
}

func checkSelections(as teams) {
	const trial = `{"batchId": "first\u202etry", "suspend": true, "labels": {"sweep": "trial"}, "jobScheduleDescriptions": [{}]}`
	geo := as.geo.submit(trial)
	vision := as.vision.submit(trial)
	single := as.vision.submit(`{"suspend": true}`)

	as.ops.exits(2, "delete", "-l", "", "--mine").says("--selector is empty")
	as.ops.exits(2, "delete", "-l", "sweep", "--user", " ").says("--user is empty")
	as.ops.exits(2, "delete", "-l", "team=none", "-l", "sweep").says("--selector is given more than once")
	as.ops.exits(2, "delete", "-l", "sweep", "--component", "").says("--component is empty")
	as.ops.exits(2, "delete", geo, "-l", "sweep").says("give either")
	as.ops.exits(2, "delete", geo, "--dry-run").says("nothing was done")
	as.ops.exits(2, "stop", "--all", "--dry-run").says("nothing was done")
	as.ops.exits(2, "stop", "--all", "--mine", "--dry-run").says("give either")
	as.ops.exits(2, "suspend", "-l", "project:seismic").says("such as project=seismic", `"project:seismic"`).lacks("<nil>", "regex")
	as.ops.exits(2, "list", "--user", "").says("--user is empty")
	for _, verb := range []string{"stop", "resume", "delete"} {
		as.ops.ok(verb, "-l", "sweep=trial", "--dry-run").
			prints("Owner: geo", geo+` first\u202etry`, "Owner: vision", vision, "would").lacks(single)
	}
	as.ops.ok("stop", "--user", "goe").prints("nothing matches").says(`under the name "goe"`)
	as.ops.exits(2, "stop", "--user", "Geo", "--strict").says("matched exactly")
	as.ops.ok("stop", "--mine").prints("nothing matches")
	as.ops.ok("list", "jobs", "--reason", "Suspended", "-o", "name").prints(geo, vision, single)

	stopped := decoded[api.Selection](as.vision.ok("stop", "-l", "sweep=trial", "-o", "json"))
	if len(stopped.Items) != 1 || stopped.Items[0].Name != vision {
		as.ops.t.Errorf("a caller who changes only its own stopped %+v", stopped)
	}
	as.vision.ok("stop", "-l", "sweep=trial").lacks(vision)
	as.ops.ok("delete", "--user", "vision").prints(vision, single).lacks(geo)

	mixed := as.vision.submit(`{"suspend": true, "jobScheduleDescriptions": [{"labels": {"sweep": "trial"}}, {}]}`)
	as.ops.exits(2, "delete", "-l", "sweep=trial", "--strict").says("matching jobs are kept", mixed, "nothing was done")

	// The pause keeps the job from starting once it is resumed.
	as.ops.ok("pause")
	as.geo.ok("resume", "--mine").prints(geo)
	as.geo.ok("suspend", "--mine").prints(geo)
	as.ops.ok("list", "jobs").prints(geo, "Suspended").lacks(vision, single)
}

func checkPriority(as teams) {
	as.ops.ok("pause")
	as.geo.exits(2, "run", "--priority", "1", "--", "true").says("priority")
	as.geo.ok("run", "--detach", "--count", "2", "--priority", "-2", "--", "true")
	as.geo.ok("get", "@mine").prints("Priority: -2")

	// A priority of 1 is more than geo may ask for.
	as.geo.reading("priority: 1\njobScheduleDescriptions: [{jobId: member}]").ok("submit", "-", "--priority", "0")
	as.geo.reading(`{"jobId": "single", "priority": 1}`).ok("submit", "-", "--priority", "-3")

	as.geo.exits(2, "update", "single", "--priority", "3").says("priority")
	as.ops.ok("update", "single", "--priority", "3")
	// A job does not show its priority, but its copy keeps it.
	as.geo.exits(2, "copy", "single").says("3, which is above the maxPriority")
	as.ops.exits(2, "update", "single", "--count", "2").says("only its --priority")
	as.ops.exits(2, "update", "member", "--priority", "3").says("only the whole batch")
}

func checkPause(as teams) {
	// This character would turn the rest of a terminal's line round.
	const reason = "New drivers \u202e until noon"
	const shown = `New drivers \u202e until noon`
	as.geo.exits(2, "pause").says("admin")
	as.ops.exits(2, "pause", "--component", "").says("--component is empty")
	as.ops.ok("pause", "--reason", reason).prints("paused is paused")
	as.geo.ok("list", "components").prints("PAUSED", "paused was paused by ops", shown)

	as.geo.ok("run", "--detach", "--", "true").says("waits: Paused", "by ops", shown)
	as.geo.ok("get", "@mine").prints("Reason: Paused", shown)
	waiting := as.geo.start("run", "--count", "2", "--", "true")
	waiting.await(1, shown)
	as.geo.ok("get", "@mine").prints("Held back: Paused", shown)

	as.ops.ok("unpause").prints("no longer paused")
	waiting.wait().exited(0).says("2 succeeded")
	as.ops.ok("unpause").prints("was not paused")
}

func checkBudget(as teams) {
	as.geo.ok("usage").printsOnly("").says("No usage")
	const untilStopped = "trap exit TERM; echo started; sleep 600 & wait"
	as.geo.ok("run", "--detach", "--id", "first", "--cpu", "100m", "-l", "team=maps", "--", "sh", "-c", untilStopped)
	as.geo.start("logs", "first", "--follow").await(1, "started")
	waiting := as.geo.start("run", "--count", "2", "--cpu", "100m", "--", "true")
	waiting.await(1, "waits: OwnerBudget")
	as.geo.ok("get", "@mine").prints("Held back: OwnerBudget", "cpu")
	budgets := as.geo.ok("list", "budgets").prints("Owner budgeted geo cpu 100m 100m 100%", "Global - - jobs")
	if strings.Count(budgets.stdout, "Global") != 1 {
		as.geo.t.Errorf("want the global budget once in:\n%s", budgets.stdout)
	}

	as.geo.ok("stop", "first")
	waiting.wait().exited(0)
	as.ops.ok("usage").prints("OWNER JOBS JOB-HOURS CPU-HOURS GIB-HOURS GPU-HOURS", "geo 3", "(total) 3")
	as.ops.ok("usage", "--by", "label:team", "--since", "2d").prints("(none) 2", "maps 1", "(total) 3")
	as.ops.ok("usage", "--daily", "-o", "csv").prints("day,key,owner,jobs,cpu_seconds", ",geo,")
	as.ops.exits(2, "usage", "--by", "label:site").says("usageLabels")
	if usage := decoded[[]api.UsageRow](as.geo.ok("usage", "-o", "json")); len(usage) != 1 || usage[0].Jobs != 3 {
		as.geo.t.Errorf("the usage is %+v", usage)
	}
}
