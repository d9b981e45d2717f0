package rows

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

func axis(t *testing.T, text string) *Table {
	t.Helper()
	table, err := Axis(text)
	must(t, err)
	return table
}

// sweepJobs gives the id and the payload of each job that an empty template makes of some tables.
func sweepJobs(t *testing.T, idColumn string, tables ...*Table) (jobs []string) {
	t.Helper()
	template, err := NewTemplate(api.BatchScheduleDescription{JobScheduleDescriptions: make([]api.JobScheduleDescription, 1)}, idColumn)
	must(t, err)
	product, err := Product(tables...)
	must(t, err)
	batch, err := template.Batch(product)
	must(t, err)
	if len(product.Notes) > 0 {
		t.Errorf("got the notes %q", product.Notes)
	}
	for _, job := range batch.JobScheduleDescriptions {
		jobs = append(jobs, job.JobID+" "+job.Payload)
	}
	return jobs
}

func TestASweepHasEveryCombinationAndNamesItsJobsWhereItCan(t *testing.T) {
	sites, err := Read([]byte(`{"site": "north", "n": 1}`), Options{})
	must(t, err)
	files := OfFiles([]localfiles.Item{{Name: "may/a.csv", Path: "data/may/a.csv"}})
	for _, test := range []struct{ got, want []string }{
		{sweepJobs(t, "", axis(t, "rate=0.1,0.01"), axis(t, "depth=2, 04")), []string{
			`rate=0.1,depth=2 {"rate":"0.1","depth":"2"}`, `rate=0.1,depth=04 {"rate":"0.1","depth":"04"}`,
			`rate=0.01,depth=2 {"rate":"0.01","depth":"2"}`, `rate=0.01,depth=04 {"rate":"0.01","depth":"04"}`,
		}},
		{sweepJobs(t, "", axis(t, "m=\"a,b\",org/c=d\ne")), []string{`m=a,b {"m":"a,b"}`, `m=org_c=d {"m":"org/c=d"}`, `m=e {"m":"e"}`}},
		{sweepJobs(t, "", files, axis(t, "k=1")), []string{`may_a.csv,k=1 {"file":"data/may/a.csv","k":"1"}`}},
		{sweepJobs(t, "", sites, axis(t, "k=1")), []string{` {"site":"north","n":1,"k":"1"}`}},
		{sweepJobs(t, "site", sites, axis(t, "k=1,2")), []string{
			`north,k=1 {"site":"north","n":1,"k":"1"}`, `north,k=2 {"site":"north","n":1,"k":"2"}`,
		}},
	} {
		if diff := cmp.Diff(test.want, test.got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestADoubtfulMatrixIsRefusedOrWarnedOf(t *testing.T) {
	for _, text := range []string{"", "rate", "rate=", "=1,2", `a="1`, "a=\xf8"} {
		if _, err := Axis(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	for _, text := range []string{"a=1,", "a=1,1"} {
		if notes := axis(t, text).Notes; len(notes) != 1 {
			t.Errorf("%q has the notes %q", text, notes)
		}
	}
	if _, err := Product(axis(t, "a=1"), axis(t, "a=2")); err == nil {
		t.Error("two columns have one name")
	}

	// This many would overflow a count, and never end if they were made.
	var axes []*Table
	for i := range 64 {
		axes = append(axes, axis(t, fmt.Sprintf("a%d=1,2", i)))
	}
	if _, err := Product(axes...); err == nil || !strings.Contains(err.Error(), "at most 100000") {
		t.Errorf("got %v", err)
	}
}

func TestEachRowGetsAllOfATemplatesStages(t *testing.T) {
	const stages = `{"jobScheduleDescriptions": [{"jobId": "get-${row.site}"}, {"jobId": "fit-${row.site}", "dependsOn": ["get-${row.site}"]}]}`
	batch, err := expand(t, stages, "", "site\nn\ns\n")
	must(t, err)
	var got []string
	for _, job := range batch.JobScheduleDescriptions {
		got = append(got, fmt.Sprint(job.JobID, job.DependsOn, job.Payload))
	}
	want := []string{`get-n[]{"site":"n"}`, `fit-n[get-n]{"site":"n"}`, `get-s[]{"site":"s"}`, `fit-s[get-s]{"site":"s"}`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if _, err := expand(t, stages, "site", "site\nn\n"); err == nil || !strings.Contains(err.Error(), "--id-column") {
		t.Errorf("with an id column: %v", err)
	}
}

func TestOnlySettingsWithAPlaceholderAreRepeatedInEachJob(t *testing.T) {
	command := []string{"sh", LiteralAroundPlaceholders("$A $${row.a$}")}
	shared, own := SplitSettings(api.RadixJobComponentConfig{
		Image: "i", Command: command, Args: []string{}, Variables: api.EnvVars{"A": "1", "B": "${row.b}"},
	})
	wantShared := api.RadixJobComponentConfig{Image: "i", Args: []string{}, Variables: api.EnvVars{"A": "1"}}
	wantOwn := api.JobScheduleDescription{Command: []string{"sh", "$$A $$${row.a$}"}, Variables: api.EnvVars{"B": "${row.b}"}}
	if diff := cmp.Diff(wantShared, shared) + cmp.Diff(wantOwn, own); diff != "" {
		t.Error(diff)
	}
}

func TestResultsSortByNumberThenTextWithEmptyCellsLast(t *testing.T) {
	results := func() []api.JobResult {
		return []api.JobResult{
			{Index: 0, Payload: `{"n":"10"}`},
			{Index: 1, Payload: `{"n":"few"}`, Metrics: api.Metrics{"loss": 1e-30}},
			{Index: 2, Metrics: api.Metrics{"loss": -2}},
			{Index: 3, Payload: `{"n":9}`, Metrics: api.Metrics{"loss": 0.5}, OutputError: "lost"},
		}
	}
	for _, test := range []struct {
		column     string
		descending bool
		want       string
	}{
		{"metrics.loss", false, "2130"}, {"loss", true, "3120"}, {"n", false, "3012"}, {"n", true, "0312"},
		{"index", true, "3210"}, {"outputError", false, "3012"}, {"phase", true, "0123"},
	} {
		sorted := results()
		must(t, SortResults(sorted, test.column, test.descending))
		got := ""
		for _, result := range sorted {
			got += fmt.Sprint(result.Index)
		}
		if got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
	if err := SortResults(results(), "los", false); err == nil || !strings.Contains(err.Error(), "exitCode, metrics.loss,") {
		t.Errorf("an unknown column gave %v", err)
	}
}

func TestAFileWhoseNameBeginsWithADashIsNoOption(t *testing.T) {
	row := OfFiles([]localfiles.Item{{Name: "-n", Path: "-n"}}).Rows[0]
	if row.Cells[FileColumn] != "./-n" || row.Label != "-n" {
		t.Errorf("got %+v", row)
	}
}
