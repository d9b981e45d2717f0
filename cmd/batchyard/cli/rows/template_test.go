package rows

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
)

func expand(t *testing.T, request, idColumn, rows string) (batch api.BatchScheduleDescription, err error) {
	t.Helper()
	if err := json.Unmarshal([]byte(request), &batch); err != nil {
		t.Fatal(err)
	}
	template, err := NewTemplate(batch, idColumn)
	if err != nil {
		return batch, err
	}
	table, err := Read([]byte(rows), Options{Needed: template.Columns()})
	if err != nil {
		return batch, err
	}
	return template.Batch(table)
}

func TestEachRowFillsInItsOwnCopyOfTheTemplate(t *testing.T) {
	got, err := expand(t, `{"batchId": "b", "jobScheduleDescriptions": [{
		"command": ["run", "--site=${row.site name}", "$(HOME)", "${HOME}"], "args": [],
		"variables": {"SITE": "${row.Site Name}"}, "labels": {"code": "c${row.code}"}, "resources": {"limits": {"memory": "${row.code}Mi"}}}]}`,
		"code", "site name,code\n$(PATH),007\n${row.code},8\n")
	if err != nil {
		t.Fatal(err)
	}
	job := func(code, site, argument string) api.JobScheduleDescription {
		return api.JobScheduleDescription{
			JobID: code, Payload: `{"site name":"` + site + `","code":"` + code + `"}`,
			Command: []string{"run", "--site=" + argument, "$(HOME)", "${HOME}"}, Args: []string{},
			Variables: api.EnvVars{"SITE": site}, Labels: api.Labels{"code": "c" + code}, Resources: &api.Resources{Limits: api.ResourceList{"memory": code + "Mi"}},
		}
	}
	want := api.BatchScheduleDescription{BatchID: "b", JobScheduleDescriptions: []api.JobScheduleDescription{
		job("007", "$(PATH)", "$$(PATH)"), job("8", "${row.code}", "$${row.code}"),
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestATemplateThatCannotBeFilledIsRefused(t *testing.T) {
	const rows = `{"site": "a", "depth": 1}` + "\n" + `{"site": "b"}`
	for request, want := range map[string]string{
		`{"jobScheduleDescriptions": []}`:                                     "a job description",
		`{"jobScheduleDescriptions": [{"jobId": "a"}, {"dependsOn": ["a"]}]}`: `every row would have a job "a"`,
		`{"jobScheduleDescriptions": [{"payload": "x"}]}`:                     "the row is the payload",
		`{"jobScheduleDescriptions": [{"args": ["${row.sitte}"]}]}`:           `did you mean "site"`,
		`{"jobScheduleDescriptions": [{"args": ["${row.depth}"]}]}`:           `line 2 has no "depth"`,
		`{"labels": {"a": "${row.site}"}, "jobScheduleDescriptions": [{}]}`:   "${row.site} is where no row can",
		`{"jobScheduleDescriptions": [{"variables": {"${row.site}": "x"}}]}`:  "${row.site} is where no row can",
	} {
		if _, err := expand(t, request, "", rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", request, err, want)
		}
	}
}

func TestEachRowRunsOnceUnlessTheTemplateGivesACount(t *testing.T) {
	for settings, want := range map[string]*int32{
		`"until": "succeeded > 9"`:             new(int32(3)),
		`"until": "succeeded > 9", "count": 7`: new(int32(7)),
		`"count": 7`:                           new(int32(7)),
		`"batchId": "plain"`:                   nil, // the server counts the descriptions
	} {
		got, err := expand(t, `{`+settings+`, "jobScheduleDescriptions": [{}]}`, "", "a,b\nx,1\ny,2\nz,3\n")
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got.Count); diff != "" {
			t.Errorf("%s:\n%s", settings, diff)
		}
	}
}

func TestARowOfUnitsWithNoIDIsRefused(t *testing.T) {
	_, err := expand(t, `{"jobScheduleDescriptions": [{}]}`, "well", "well,length,cost\n,m,EUR\nA,10,2.5\n")
	if err == nil || !strings.Contains(err.Error(), "line 2") || !strings.Contains(err.Error(), "units") {
		t.Errorf("got %v", err)
	}
}

func TestRowsThatLackOrRepeatAnIDOrWillNotRunAreWarnedOf(t *testing.T) {
	for _, test := range []struct {
		count      *int32
		rows, want string
	}{
		{nil, "well,length\nA,1\n,2\n", `line 3 has nothing in the column "well"`},
		{nil, "well,length\nA,1\nA,2\n", `line 3 has the same "well" as an earlier row`},
		{new(int32(1)), "well,length\nA,1\nB,2\n", "only the first 1 of the 2 rows"},
	} {
		template, err := NewTemplate(api.BatchScheduleDescription{Count: test.count,
			JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)}, "well")
		must(t, err)
		table, err := Read([]byte(test.rows), Options{})
		must(t, err)
		_, err = template.Batch(table)
		must(t, err)
		if len(table.Notes) != 1 || !strings.Contains(table.Notes[0], test.want) {
			t.Errorf("the notes are %q, want %q", table.Notes, test.want)
		}
	}
}

func TestANumberedColumnThatIsMissingPointsToNoHeader(t *testing.T) {
	_, err := expand(t, `{"jobScheduleDescriptions": [{"args": ["${row.1}"]}]}`, "", "a.nc\nb.nc\n")
	if err == nil || !strings.Contains(err.Error(), "--no-header") {
		t.Errorf("got %v", err)
	}
}
