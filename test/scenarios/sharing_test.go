//go:build !e2e

package scenarios_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/test/harness"
)

// teamsConfig adds the tokens geo, vision and ops, of which each is its own name.
func teamsConfig(lines ...string) string {
	lines = append(lines, "auth:", "  tokens:")
	for _, name := range []string{"geo", "vision", "ops"} {
		lines = append(lines, fmt.Sprintf("    - {name: %s, sha256: %q, role: admin}", name, auth.Digest(name)))
	}
	return harness.Config(lines...)
}

func asTeam(e *harness.Env, name string) harness.Client {
	client := e.Client
	client.Token = name
	return client
}

func withCPU(job api.JobScheduleDescription, cpu string) api.JobScheduleDescription {
	job.Resources = &api.Resources{Requests: api.ResourceList{"cpu": cpu}}
	return job
}

func endlessWithCPU(count int32, cpu string) api.BatchScheduleDescription {
	request := endlessJobs(count)
	request.JobScheduleDescriptions[0] = withCPU(request.JobScheduleDescriptions[0], cpu)
	return request
}

// awaitBudgets waits for the default component's budgets, each as in "Owner geo cpu 2/3".
func awaitBudgets(c harness.Client, want ...string) {
	c.T.Helper()
	harness.Await(c.T, fmt.Sprint("the budgets ", want), func() (got []string) {
		for _, use := range harness.Decode[[]api.Component](c.T, c.Get("/components"))[0].Budgets {
			got = append(got, fmt.Sprintf("%s %s %s %s/%s", use.Scope, use.Owner, use.Resource, use.Used, use.Limit))
		}
		return got
	}, func(got []string) bool { return slices.Equal(got, want) })
}

func TestEachBudgetCountsSidecarsHoldsAcrossFailoverAndNamesItself(t *testing.T) {
	t.Parallel()
	e := harness.New(t, teamsConfig(
		"    budget: {cpu: 300m}",
		"    ownerBudget: {cpu: 200m}",
		"    podTemplate:",
		"      spec:",
		"        containers:",
		`          - {name: proxy, image: localhost/busybox:1, command: [sh, -c, `+harness.JSON(harness.UntilStopped)+`], resources: {limits: {cpu: 40m}}}`,
		"  - {name: other, image: localhost/busybox:1}",
		"budget: {jobs: 4}",
	))
	e.Token = "ops"
	refusal := e.Expect(422, "POST", "/jobs", withCPU(harness.Shell("true"), "170m"))
	mustMention(t, string(refusal.Body), "could never start: it needs 210m of the resource cpu, but its owner's budget is only 200m")

	geo := asTeam(e, "geo").SubmitBatch(endlessWithCPU(3, "60m"))
	awaitRunningJobs(e.Client, 2)
	vision := asTeam(e, "vision").SubmitBatch(endlessWithCPU(2, "60m"))
	awaitRunningJobs(e.Client, 3)
	e.Expect(422, "POST", "/batches/"+geo.Name+"/restart", `{"resources": {"requests": {"cpu": "1"}}}`)

	e = handOver(e)
	e.Token = "ops"
	// The job of the other component shows that the new leader has filled all the room that it may.
	other := e.Component("other").SubmitBatch(endlessJobs(2))
	awaitRunningJobs(e.Component("other"), 1)
	e.AwaitCause(geo.JobStatuses[2].Name, "OwnerBudget", "needs 100m of the resource cpu", "200m of 200m in use")
	e.AwaitCause(vision.JobStatuses[1].Name, "ComponentBudget", "component compute has 300m of 300m in use")
	e.Component("other").AwaitCause(other.JobStatuses[1].Name, "GlobalBudget", "resource jobs", "4 of 4 in use")
	awaitBudgets(e.Client,
		"Global  jobs 4/4", "Component  cpu 300m/300m", "Owner ops cpu 0/200m", "Owner geo cpu 200m/200m", "Owner vision cpu 100m/200m")
	byReason := harness.Decode[[]api.JobStatus](t, e.Get("/jobs?reason=OwnerBudget"))
	if len(byReason) != 1 || byReason[0].Name != geo.JobStatuses[2].Name {
		t.Errorf("the jobs with the reason OwnerBudget are %+v", byReason)
	}
	mustEqual(t, "the Kubernetes Jobs", len(e.KubeJobs("")), 4)
}

func TestRoomIsKeptForALargeJobButAChildMayUseIt(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    budget: {cpu: 300m}", "    allowChildJobs: true"))
	jobs := newScriptedJobs(t, e)
	parent := e.SubmitJob(withCPU(jobs.job(), "100m"))
	asParent := jobs.as(parent.Name, 1)
	large := e.SubmitJob(withCPU(harness.Shell("true"), "300m"))
	small := e.SubmitJob(withCPU(harness.Shell("true"), "100m"))
	e.AwaitCause(small.Name, "ComponentBudget", "100m of 300m in use", "A job that is ahead of it needs 300m")

	child := asParent.SubmitJob(withCPU(harness.Shell("true"), "100m"))
	e.AwaitStatus(child.Name, api.StateSucceeded)
	mustEqual(t, "the small job", e.Job(small.Name).Status, api.StateWaiting)

	jobs.run(parent.Name, 1, "exit 0")
	smallStarted := e.AwaitStatus(small.Name, api.StateSucceeded).Started
	if largeEnded := e.Job(large.Name).Ended; largeEnded == nil || largeEnded.Truncate(time.Second).After(*smallStarted) {
		t.Errorf("the small job started at %v, and the large one ended at %v", smallStarted, largeEnded)
	}
}

func TestSmallJobsRunBesideLargeOnesThatFitNoNode(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config("    budget: {cpu: 250}"))
	tooLarge := endlessWithCPU(3, "100") // the node has 64
	tooLarge.Priority = 1
	stuck := e.SubmitBatch(tooLarge)
	e.AwaitReason(stuck.JobStatuses[0].Name, "Unschedulable")

	// This one would fit the budget only once the stuck job had gone, so no room is kept for it.
	behind := e.SubmitJob(withCPU(harness.Shell("true"), "250"))
	e.AwaitCause(behind.Name, "ComponentBudget", "Jobs that the cluster cannot start hold 100")
	small := e.SubmitJob(withCPU(harness.Shell("true"), "100m"))
	e.AwaitStatus(small.Name, api.StateSucceeded)
	awaitBudgets(e.Client, "Component  cpu 100/250")
}

func TestOwnersGetEqualSharesWhateverTheirBatchesAndPriorities(t *testing.T) {
	t.Parallel()
	e := harness.New(t, teamsConfig("    budget: {cpu: 400m}", "    shareBy: owner", "    ownerBudget: {jobs: 9}"))
	e.Token = "ops"
	e.Post("/pause", `{"reason": "New drivers."}`)
	for range 6 {
		eager := endlessWithCPU(2, "100m")
		eager.Priority = 100
		asTeam(e, "geo").SubmitBatch(eager)
	}
	vision := asTeam(e, "vision").SubmitBatch(endlessWithCPU(2, "200m"))
	e.AwaitCause(vision.JobStatuses[0].Name, "Paused", "by ops", "New drivers.")
	mustEqual(t, "the paused jobs", len(harness.Decode[[]api.JobStatus](t, e.Get("/jobs?reason=Paused"))), 14)
	mustEqual(t, "the Kubernetes Jobs", len(e.KubeJobs("")), 0)

	e.Post("/unpause", nil)
	awaitRunningJobs(e.Client, 3)
	awaitBudgets(e.Client, "Component  cpu 400m/400m", "Owner ops jobs 0/9", "Owner geo jobs 2/9", "Owner vision jobs 1/9")
}

func TestPauseLetsRunningJobsEndAndStartsNoOther(t *testing.T) {
	t.Parallel()
	scheduled := harness.Config("    cron: {schedules: ['0 0 * * *'], concurrency: Allow}")
	e := harness.New(t, harness.Config())
	jobs := newScriptedJobs(t, e)
	b := e.SubmitBatch(jobs.batch("maxParallel: 1\njobScheduleDescriptions: [{}, {command: ['true']}]"))
	first, second := b.JobStatuses[0].Name, b.JobStatuses[1].Name
	jobs.as(first, 1)

	e.Expect(422, "POST", "/pause", `{"reason": "two\nlines"}`)
	e.Post("/pause", nil)
	jobs.run(first, 1, "exit 0")
	e.AwaitStatus(first, api.StateSucceeded)
	e.AwaitClean()
	e.AwaitReason(second, "Paused")

	clock := newCronClock(t, e)
	clock.load(scheduled, "0 0 * * * in UTC")
	clock.missTenDays()
	clock.load(scheduled, "0 0 * * * in UTC")
	mustEqual(t, "the cron runs", len(cronRuns(e.Client)), 0)

	e = handOver(e)
	if pause := harness.Decode[[]api.Component](t, e.Get("/components"))[0].Paused; pause == nil {
		t.Error("the component is not shown as paused")
	}
	e.Post("/unpause", nil)
	e.AwaitStatus(second, api.StateSucceeded)
}
