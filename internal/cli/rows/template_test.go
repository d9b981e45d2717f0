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
		`{"jobScheduleDescriptions": [{}, {}]}`:                              "one job description",
		`{"jobScheduleDescriptions": [{"payload": "x"}]}`:                    "the row is the payload",
		`{"jobScheduleDescriptions": [{"args": ["${row.sitte}"]}]}`:          `did you mean "site"`,
		`{"jobScheduleDescriptions": [{"args": ["${row.depth}"]}]}`:          `line 2 has no "depth"`,
		`{"labels": {"a": "${row.site}"}, "jobScheduleDescriptions": [{}]}`:  "${row.site} is where no row can",
		`{"jobScheduleDescriptions": [{"variables": {"${row.site}": "x"}}]}`: "${row.site} is where no row can",
	} {
		if _, err := expand(t, request, "", rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", request, err, want)
		}
	}
}
