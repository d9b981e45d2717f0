package test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth/authtest"
	"github.com/batchyard/batchyard/test/harness"
)

// fullEnv gives a replica whose one slot is taken, so that jobs stay queued with no hold.
func fullEnv(t *testing.T) *harness.Env {
	t.Helper()
	e := harness.New(t, harness.Config("    maxParallel: 1"))
	e.AwaitStatus(e.SubmitJob(`{"labels": {"blocker": "yes"}, "command": ["sleep", "3600"]}`).Name, api.StateRunning)
	return e
}

// changeSelected sends a request as a dry run and then for real, and checks that the first foretold the second.
func changeSelected(c harness.Client, path string) api.Selection {
	c.T.Helper()
	before := jobsByName(c, "")
	foretold := harness.Decode[api.Selection](c.T, c.Post(path+"&dryRun", nil))
	for name, job := range jobsByName(c, "") {
		if job.Suspended != before[name].Suspended || job.Phase == api.PhaseStopped && before[name].Phase != api.PhaseStopped {
			c.T.Errorf("%s: the dry run changed job %s", path, name)
		}
	}
	done := harness.Decode[api.Selection](c.T, c.Post(path, nil))
	wantSame(c.T, path+": dryRun", []bool{foretold.DryRun, done.DryRun}, []bool{true, false})
	foretold.DryRun = false
	foretold.Message = done.Message
	wantSame(c.T, path+": the dry run", foretold, done)
	return done
}

func selectedNames(selection api.Selection) []string {
	names := []string{}
	for _, item := range selection.Items {
		names = append(names, item.Name)
	}
	return names
}

func jobsByName(c harness.Client, query string) map[string]api.JobStatus {
	c.T.Helper()
	jobs := map[string]api.JobStatus{}
	for _, job := range harness.Decode[[]api.JobStatus](c.T, c.Get("/jobs?limit=1000&"+query)) {
		jobs[job.Name] = job
	}
	return jobs
}

func TestASelectionChangesExactlyTheJobsThatItsListShows(t *testing.T) {
	t.Parallel()
	e := fullEnv(t)
	selectors := []string{
		"team=geo", "team!=geo", "team notin (geo,vision)", "!team", "team", "team in (vision),size>1", "team=nobody",
	}
	for i, selector := range selectors {
		round := fmt.Sprintf(`"round": "%d"`, i)
		e.SubmitJob(`{"labels": {` + round + `}}`)
		e.SubmitJob(`{"labels": {"team": "geo", ` + round + `}}`)
		e.SubmitBatch(`{"labels": {"team": "geo", ` + round + `}, "count": 3, "jobScheduleDescriptions": [{}]}`)
		e.SubmitBatch(`{"labels": {"team": "geo", ` + round + `}, "jobScheduleDescriptions": [{}, {"labels": {"team": "vision", "size": "2"}}]}`)
		e.SubmitBatch(`{"labels": {` + round + `}, "jobScheduleDescriptions": [{}, {"labels": {"team": "geo"}}]}`)
		e.SubmitBatch(`{"labels": {"team": "geo", ` + round + `}, "jobScheduleDescriptions": [{"labels": {"team": "vision"}}]}`)
		inRound := fmt.Sprintf("selector=round=%d", i)
		query := inRound + "," + url.QueryEscape(selector)
		listed := jobsByName(e.Client, query)

		check := func(verb string, changed func(api.JobStatus) bool) {
			t.Helper()
			changeSelected(e.Client, "/"+verb+"?"+query)
			for name, job := range jobsByName(e.Client, inRound) {
				_, want := listed[name]
				wantSame(t, fmt.Sprintf("%s by %s changed the job with %v", verb, selector, job.Labels), changed(job), want)
			}
		}
		check("suspend", func(job api.JobStatus) bool { return job.Suspended })
		check("resume", func(job api.JobStatus) bool { return listed[job.Name].Name != "" && !job.Suspended })
		check("stop", func(job api.JobStatus) bool { return job.Phase == api.PhaseStopped })

		again := changeSelected(e.Client, "/stop?"+query)
		wantSame(t, "what a second stop changes", again.Items, []api.SelectedItem{})
		wantSame(t, "whether it says that nothing matches", again.Message == "nothing matches", len(listed) == 0)
	}
}

func TestASelectionTakesWholeBatchesAtOnceAndMembersInSteps(t *testing.T) {
	t.Parallel()
	e := fullEnv(t)
	whole := e.SubmitBatch(`{"labels": {"team": "geo"}, "count": 3, "jobScheduleDescriptions": [{}]}`)
	mixed := e.SubmitBatch(`{"count": 2200, "jobScheduleDescriptions": [{}, {"labels": {"team": "geo"}}]}`)
	// Its only job so far matches, and its next will not.
	growing := e.SubmitBatch(`{"until": "succeeded >= 1", "count": 2, "maxParallel": 1,
		"jobScheduleDescriptions": [{"labels": {"team": "geo"}}, {}]}`)
	matching := e.SubmitBatch(`{"labels": {"team": "geo"}, "until": "succeeded >= 1", "count": 2, "maxParallel": 1,
		"jobScheduleDescriptions": [{}]}`)

	reply := changeSelected(e.Client, "/stop?selector=team=geo")
	wantSame(t, "the message", reply.Message, "stopping 2 batches and 1101 jobs")
	wantSame(t, "the first names", selectedNames(reply)[:3], []string{matching.Name, whole.Name, growing.JobStatuses[0].Name})
	wantSame(t, "names", len(selectedNames(reply)), 1000)
	wantSame(t, "the mixed batch", e.Batch(mixed.Name).Counts, api.Counts{Total: 2200, Waiting: 1100, Stopped: 1100})
	wantSame(t, "the batch that grows", e.Batch(growing.Name).Counts, api.Counts{Total: 2, Waiting: 1, Stopped: 1})
}

func TestResumingASelectionSaysWhichHoldsItLiftsAndLeaves(t *testing.T) {
	t.Parallel()
	e := fullEnv(t)
	whole := e.SubmitBatch(`{"suspend": true, "labels": {"team": "geo"}, "jobScheduleDescriptions": [{}, {"suspend": true}]}`)
	mixed := e.SubmitBatch(`{"suspend": true, "jobScheduleDescriptions": [{}, {"suspend": true, "labels": {"team": "geo"}}]}`)

	reply := changeSelected(e.Client, "/resume?selector=team=geo")
	wantSame(t, "names", selectedNames(reply), []string{whole.Name, mixed.JobStatuses[1].Name})
	warnings := strings.Join(reply.Warnings, "\n")
	if !strings.Contains(warnings, "own hold of 1 member") || !strings.Contains(warnings, mixed.Name) {
		t.Errorf("got the warnings %q", warnings)
	}
	wantSame(t, "held jobs", len(jobsByName(e.Client, "suspended")), 2)
	e.Post("/batches/"+mixed.Name+"/resume", nil)
	wantSame(t, "held jobs once the mixed batch is resumed", len(jobsByName(e.Client, "suspended")), 0)

	for _, filter := range []string{"mine", "mine&selector=team!=geo"} {
		e.Post("/jobs/"+mixed.JobStatuses[0].Name+"/suspend", nil)
		wantSame(t, filter, selectedNames(changeSelected(e.Client, "/resume?"+filter)), []string{mixed.JobStatuses[0].Name})
	}
}

func TestDeletingASelectionKeepsABatchThatMatchesInPart(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	submit := func(labels, jobs string) string {
		return e.SubmitBatch(`{"suspend": true, "labels": {` + labels + `}, "jobScheduleDescriptions": [` + jobs + `]}`).Name
	}
	single := e.SubmitJob(`{"suspend": true, "labels": {"team": "geo"}}`).Name
	ended := submit(`"team": "geo"`, `{}`)
	e.Post("/batches/"+ended+"/stop", nil)
	kept := []string{
		submit(`"team": "geo"`, `{}, {"labels": {"team": "vision"}}`),
		submit(`"team": "vision"`, `{"labels": {"team": "geo"}}`),
	}

	reply := changeSelected(e.Client, "/delete?selector=team!=vision")
	wantSame(t, "names", selectedNames(reply), []string{ended, single})
	slices.Reverse(kept)
	wantSame(t, "the batches that are left", listedNames(t, e.Get("/batches")), kept)
	if len(reply.Warnings) != 1 || !strings.HasSuffix(reply.Warnings[0], strings.Join(kept, ", ")) {
		t.Errorf("got the warnings %q", reply.Warnings)
	}
}

func TestASelectionBySubmitterReachesTheChildrenOfTheirJobs(t *testing.T) {
	t.Parallel()
	e := harness.New(t, guardedConfig("    allowChildJobs: true"))
	e.Token = "admin"
	other := withToken(e.Client, "submitter")
	theirs := other.SubmitBatch(heldBatch(1))
	parent, token := runningJobAndToken(e)
	child := withToken(e.Client, token).SubmitBatch(heldBatch(1))

	for _, filter := range []string{"submittedBy=admin", "mine"} {
		reply := harness.Decode[api.Selection](t, e.Post("/stop?dryRun&"+filter, nil))
		wantSame(t, filter, selectedNames(reply), []string{child.Name, parent})
		wantSame(t, filter+": the child's owner", reply.Items[0].OwnerName, "admin")
	}
	wantSame(t, "with two filters", changeSelected(other, "/stop?mine&submittedBy=admin").Message, "nothing matches")
	wantSame(t, "another's", selectedNames(changeSelected(e.Client, "/stop?submittedBy=submitter")), []string{theirs.Name})
}

func TestASelectionWarnsWhenItsSubmitterMayBeSeveralPeople(t *testing.T) {
	t.Parallel()
	wantWarning := func(c harness.Client, path, want string) {
		t.Helper()
		got := strings.Join(changeSelected(c, path).Warnings, "\n")
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s: got the warnings %q, want %q", path, got, want)
		}
	}
	open := harness.New(t, harness.Config())
	open.SubmitBatch(heldBatch(1))
	for _, path := range []string{"/suspend?submittedBy=anonymous", "/delete?mine"} {
		wantWarning(open.Client, path, "all callers with no token are one owner")
	}

	issuer := authtest.NewIssuer(t)
	e := harness.New(t, ownersConfig(issuer))
	e.Token = "admin"
	const byName = "/suspend?submittedBy=maps@example.org"
	one := signedIn(e, issuer, "one", "users")
	one.SubmitBatch(heldBatch(1))
	one.SubmitBatch(heldBatch(1))
	wantWarning(e.Client, byName, "")
	signedIn(e, issuer, "two", "users").SubmitBatch(heldBatch(1))
	wantWarning(e.Client, byName, "2 different owners have the name")
	wantWarning(one, byName, "")
	wantWarning(one, "/suspend?mine", "")
}

func TestASelectionSaysWhoseWorkItReachesAndWarnsOfAnUnknownName(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	e := harness.New(t, ownersConfig(issuer))
	e.Token = "admin"
	confined := signedIn(e, issuer, "one", "users")
	whole := confined.SubmitBatch(`{"batchId": "survey", "suspend": true, "labels": {"a": "b"}, "jobScheduleDescriptions": [{"jobId": "first"}]}`)
	single := e.SubmitJob(`{"jobId": "alone", "suspend": true, "labels": {"a": "b"}}`)
	mixed := e.SubmitBatch(`{"suspend": true, "jobScheduleDescriptions": [{}, {"jobId": "north", "labels": {"a": "b"}}]}`)
	wantSame(t, "the items", changeSelected(e.Client, "/stop?selector=a").Items, []api.SelectedItem{
		{Name: whole.Name, ID: "survey", OwnerName: "maps@example.org"},
		{Name: mixed.JobStatuses[1].Name, ID: "north", OwnerName: "admin"},
		{Name: single.Name, ID: "alone", OwnerName: "admin"},
	})

	warnings := func(c harness.Client, name string) string {
		return strings.Join(changeSelected(c, "/stop?selector=absent&submittedBy="+name).Warnings, "\n")
	}
	wantSame(t, "the warnings for a known name", warnings(e.Client, "admin"), "")
	wantSame(t, "the warnings for one's own name", warnings(confined, "maps@example.org"), "")
	for _, name := range []string{"amdin", "Admin", "admin,maps@example.org"} {
		wantSame(t, "whether "+name+" is called unknown", strings.Contains(warnings(e.Client, name), "matched exactly"), true)
	}
	ofNobody := warnings(confined, "amdin")
	wantSame(t, "whether only its own are spoken of", strings.HasPrefix(ofNobody, "nothing of your own"), true)
	wantSame(t, "what a confined caller is told of another", warnings(confined, "admin"), strings.Replace(ofNobody, "amdin", "admin", 1))
}
