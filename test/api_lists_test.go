package test

import (
	"bytes"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/test/harness"
)

func listedNames(t testing.TB, reply harness.Reply) (names []string) {
	t.Helper()
	for _, entry := range harness.Decode[[]struct{ Name string }](t, reply) {
		names = append(names, entry.Name)
	}
	return names
}

func memberNames(b api.BatchStatus) (names []string) {
	for _, job := range b.JobStatuses {
		names = append(names, job.Name)
	}
	return names
}

func TestAPIFiltersLists(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	geo := e.SubmitBatch(`
batchId: survey
suspend: true
labels: {team: geo}
jobScheduleDescriptions: [{jobId: north, labels: {tier: a}}, {jobId: south, labels: {tier: b, size: 12}}]`)
	done := e.SubmitBatch(`{"batchId": "done", "suspend": true, "jobScheduleDescriptions": [{"jobId": "north"}]}`)
	single := e.SubmitJob(`{"jobId": "nor", "suspend": true, "labels": {"team": "ops"}}`).Name
	north := geo.JobStatuses[0].Name
	south := geo.JobStatuses[1].Name
	stopped := done.JobStatuses[0].Name
	e.Post("/batches/"+done.Name+"/stop", nil)
	e.AwaitCompleted(done.Name)

	for path, want := range map[string][]string{
		"/jobs":                                {single, stopped, north, south},
		"/jobs?since=1h":                       {single, stopped, north, south},
		"/jobs?since=2999-01-01T00:00:00Z":     nil,
		"/jobs?status=Stopped,Running":         {stopped},
		"/jobs?phase=waiting&phase=Failed":     {single, north, south},
		"/jobs?reason=Suspended":               {single, north, south},
		"/jobs?condition=Completed":            {stopped},
		"/jobs?outcome=Succeeded":              nil,
		"/jobs?jobId=north":                    {stopped, north},
		"/jobs?jobId=north&batchId=survey":     {north},
		"/jobs?q=nor":                          {single, stopped, north},
		"/jobs?q=%25":                          nil,
		"/jobs?q=" + south[:53]:                {south},
		"/jobs?selector=team=geo,tier!=a":      {south},
		"/jobs?selector=!team":                 {stopped},
		"/jobs?selector=size>9":                {south},
		"/jobs?selector=team+in+(ops,x)":       {single},
		"/batches":                             {done.Name, geo.Name},
		"/batches?includeRemoving":             {done.Name, geo.Name},
		"/batches?status=Waiting":              {geo.Name},
		"/batches?outcome=Stopped":             {done.Name},
		"/batches?phase=Stopped":               {done.Name},
		"/batches?reason=Suspended":            {geo.Name},
		"/batches?jobId=south":                 {geo.Name},
		"/batches?batchId=done":                {done.Name},
		"/batches?q=sur&selector=team":         {geo.Name},
		"/batches/" + geo.Name + "/jobs":       {north, south},
		"/batches/" + geo.Name + "/jobs?q=sou": {south},
	} {
		wantSame(t, path, listedNames(t, e.Get(path)), want)
	}
	invalidPath := "/jobs?status=Done&limit=0&since=lately&selector=" + url.QueryEscape("a in")
	wantInvalid(t, e.Do("GET", invalidPath, nil), "status", "limit", "since", "selector")
	for query, field := range map[string]string{
		"limit=ten":  "limit",
		"limit=1001": "limit",
		"cursor=x":   "cursor",
		"q=%00":      "q",
		"jobId=%ff":  "jobId",
		"q=a&q=b":    "q",
	} {
		wantInvalid(t, e.Do("GET", "/batches?"+query, nil), field)
	}
}

func TestAPIPagesAndStreamsLongLists(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	long := e.SubmitBatch(heldBatch(1100))
	short := e.SubmitBatch(heldBatch(2))
	all := slices.Concat(memberNames(short), memberNames(long))
	wantSame(t, "members", len(slices.Compact(slices.Sorted(slices.Values(all)))), 1102)
	wantSame(t, "the whole list", listedNames(t, e.Get("/jobs")), all)
	wantSame(t, "the batches with their jobs", harness.Decode[[]api.BatchStatus](t, e.Get("/batches")), []api.BatchStatus{short, long})
	wantSame(t, "lines of results", bytes.Count(e.Get("/batches/"+long.Name+"/results").Body, []byte("\n")), 1100)

	site := e.Client
	site.Base = "/"
	follow := func(path string) (names []string, pages int) {
		for ; path != ""; pages++ {
			reply := site.Get(path)
			names = append(names, listedNames(t, reply)...)
			path = strings.TrimSuffix(strings.TrimPrefix(reply.Header.Get("Link"), "<"), `>; rel="next"`)
			cursor := reply.Header.Get("X-Next-Cursor")
			if (cursor == "") != (path == "") || !strings.Contains(path, cursor) || reply.Header.Get("X-Event-Cursor") == "" {
				t.Fatalf("the cursors are missing or disagree: %v", reply.Header)
			}
			e.SubmitJob(heldJob) // must not shift the later pages
		}
		return names, pages
	}
	for _, c := range []struct {
		path  string
		want  []string
		pages int
	}{
		{"/components/compute/api/v1/jobs/?limit=551&phase=Waiting", all, 2},
		{"/api/v1/batches/" + long.Name + "/jobs", memberNames(long), 11},
		{"/api/v1/batches?limit=1&jobs=false", []string{short.Name, long.Name}, 2},
	} {
		names, pages := follow(c.path)
		wantSame(t, c.path, names, c.want)
		wantSame(t, c.path+": pages", pages, c.pages)
	}
}

func TestAPIPlainListLeavesOutOldHistory(t *testing.T) {
	t.Parallel()
	e := harness.New(t, harness.Config())
	unfinished := e.SubmitJob(heldJob)
	old := e.SubmitBatch(heldBatch(130))
	e.Post("/batches/"+old.Name+"/stop", nil)
	e.AwaitCompleted(old.Name)
	database := harness.Must(pgx.Connect(t.Context(), e.DatabaseURL))(t)
	defer database.Close(t.Context())
	harness.Must(database.Exec(t.Context(), `UPDATE jobs SET ended = ended - interval '2 hours' WHERE seq < 129`))(t)

	members := memberNames(old)
	wantSame(t, "the plain list", listedNames(t, e.Get("/jobs")), slices.Concat(members[:100], []string{members[129], unfinished.Name}))
	wantSame(t, "a paged list", len(listedNames(t, e.Get("/jobs?limit=1000"))), 131)
}
