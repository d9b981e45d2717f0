package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// filesAt gives the setting files, with one valid id.
func filesAt(paths ...string) string {
	entries := make([]string, len(paths))
	for i, path := range paths {
		entries[i] = `{'id':'` + strings.Repeat("a", 64) + `','path':'` + path + `'}`
	}
	return `'files':[` + strings.Join(entries, ",") + `]`
}

func numberedPaths(count int) []string {
	paths := make([]string, count)
	for i := range paths {
		paths[i] = fmt.Sprint(i)
	}
	return paths
}

func TestFilesAreRefusedWhereAJobCouldNotHaveThem(t *testing.T) {
	const run = `'command':['run'],`
	unchanged := func(*batch.Revision) {}
	forbidding := func(name string, allowFiles *bool) func(*batch.Revision) {
		return func(r *batch.Revision) {
			r.ForbidOverrides = []string{name}
			r.AllowFiles = allowFiles
			r.Settings.Command = []string{"run"}
		}
	}
	most := filesAt(numberedPaths(batch.MaxJobFiles)...)

	for _, test := range []struct {
		component     func(*batch.Revision)
		defaults, job string
		want          string
	}{
		{unchanged, run + filesAt("a", "b/c", "é .txt"), filesAt("a", "b/d"), ""},
		{unchanged, run + most, filesAt("0"), ""},
		{unchanged, run + most, filesAt("one more"), "jobs[0].files"},
		{unchanged, run + filesAt(numberedPaths(batch.MaxJobFiles+1)...), ``, "defaults.files"},
		{unchanged, ``, run + filesAt("a", "a"), "jobs[0].files[1].path"},
		{unchanged, ``, run + filesAt("a", "a/b"), "jobs[0].files[1].path"},
		{unchanged, run + filesAt("a/b/c"), filesAt("a"), "jobs[0].files[0].path"},
		{unchanged, run + filesAt("a"), filesAt("a/b/c"), "jobs[0].files[0].path"},
		{unchanged, ``, run + `'files':[{'path':'a','id':'sim.py'}]`, "jobs[0].files[0].id"},

		{unchanged, filesAt("a"), `'command':['run']`, ""},
		{unchanged, filesAt("a"), ``, "defaults.command"},
		{unchanged, `'outputs':true`, `'outputs':false`, ""},
		{unchanged, run + `'upstream':true`, `'command':[]`, "jobs[0].command"},
		{func(r *batch.Revision) { r.Settings.Outputs = new(true) }, ``, ``, "defaults.command"},

		{forbidding("variables", nil), ``, filesAt("a"), "jobs[0].files"},
		{forbidding("variables", nil), ``, `'outputs':true`, ""},
		{forbidding("variables", new(true)), ``, filesAt("a"), ""},
		{forbidding("resources", nil), ``, filesAt("a"), ""},
		{forbidding("resources", new(false)), ``, filesAt("a"), "jobs[0].files"},
		{forbidding("files", new(true)), ``, filesAt("a"), "jobs[0].files"},
	} {
		revision := planRevision()
		test.component(revision)
		request := `{'defaultRadixJobComponentConfig':{` + test.defaults + `},'jobScheduleDescriptions':[{` + test.job + `}]}`
		_, problems := Batch(revision, fromJSON[api.BatchScheduleDescription](t, request))
		if got := fieldsAtFault(problems); got != test.want {
			t.Errorf("%.400s: the fields at fault are %q, want %q", request, got, test.want)
		}
	}
}

func TestNoPathLeavesTheWorkingDirectory(t *testing.T) {
	for _, path := range []string{
		"", ".", "..", "../a", "a/../../b", "/etc/passwd", "./a", "a//b", "a/", `a\b`, "a\nb", "a\x00", "\xff",
		strings.Repeat("a", 256), strings.Repeat("a/", 512) + "a",
	} {
		job := api.JobScheduleDescription{Command: []string{"run"}, Files: []api.InputFile{{Path: path, ID: strings.Repeat("a", 64)}}}
		if _, problems := Job(planRevision(), job); fieldsAtFault(problems) != "files[0].path" {
			t.Errorf("%.50q gave %v", path, problems)
		}
	}
}

func TestAJobsDependencyRuleWinsOverItsBatchs(t *testing.T) {
	for _, test := range []struct {
		ofBatch, first, second api.DependencyRule
		after, dependsOn       bool
	}{
		{"", "", "", false, false},
		{"Ended", "", "", true, true},
		{"Ended", "", "Succeeded", true, false},
		{"", "", "Ended", false, true},
		{"", "Ended", "Ended", true, true},
		{"Succeeded", "Ended", "Ended", false, true},
	} {
		submission, problems := Batch(planRevision(), api.BatchScheduleDescription{
			After:          []string{"batch-computek3v9x2m1q-20260501090000-w7d2k9fa"},
			DependencyRule: test.ofBatch,
			JobScheduleDescriptions: []api.JobScheduleDescription{
				{JobID: "a", DependencyRule: test.first},
				{DependsOn: []string{"a"}, DependencyRule: test.second},
			},
		})
		if problems != nil {
			t.Fatal(problems)
		}
		if submission.AfterAnyEnd != test.after || submission.Specs[1].AnyEnd != test.dependsOn {
			t.Errorf("%+v: got %v for after and %v for dependsOn", test, submission.AfterAnyEnd, submission.Specs[1].AnyEnd)
		}
	}

	_, problems := Batch(planRevision(), fromJSON[api.BatchScheduleDescription](t,
		`{'dependencyRule':'Always','jobScheduleDescriptions':[{}]}`))
	if got := fieldsAtFault(problems); got != "dependencyRule" {
		t.Errorf("an unknown rule has the fields at fault %q", got)
	}
}
