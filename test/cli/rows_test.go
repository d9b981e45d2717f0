package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/batchyard/batchyard/api"
)

// These tests are dry runs, so they need no component of their own.

func TestAListOfNamesNeedsNoHeader(t *testing.T) {
	c := user(t, "default")
	list := c.file("list.txt", "a.nc\r\nb.nc\r\n")
	template := c.file("job.yaml", `command: [echo, "${row.1}"]`)

	c.ok("submit", template, "--each", list, "--no-header", "--dry-run").prints("echo a.nc", "echo b.nc")
	c.exits(2, "submit", template, "--each", list, "--dry-run").says("warning: ", "--no-header")
	c.exits(2, "submit", template, "--each", list, "--no-header", "--header-line", "1", "--dry-run").says("cannot both")
	c.exits(2, "submit", template, "--no-header", "--dry-run").says("--each, which is missing")

	unused := c.file("unused.yaml", "command: [echo]")
	c.ok("submit", unused, "--each", list, "--dry-run").says("warning: ", "--no-header")
	c.exits(2, "submit", unused, "--each", list, "--dry-run", "--strict").says("--no-header", "--strict")
}

func TestAFilesExtensionSettlesItsDelimiter(t *testing.T) {
	c := user(t, "default")
	const table = "well\tLength, m\nA\t1,5\n"
	template := c.file("job.yaml", "command: [echo]")

	c.ok("submit", template, "--each", c.file("wells.tsv", table), "--dry-run").prints(`"Length, m":"1,5"`)
	c.reading(table).exits(2, "submit", template, "--each", "-", "--dry-run").says("--delimiter tab")
}

func TestAWorkbooksSheetBecomesJobs(t *testing.T) {
	c := user(t, "default")
	book := excelize.NewFile()
	if _, err := book.NewSheet("May"); err != nil {
		t.Fatal(err)
	}
	for cell, value := range map[string]any{"A1": "well", "B1": "length", "A2": "Å-1", "B2": 12.5} {
		if err := book.SetCellValue("May", cell, value); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "wells.xlsx")
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}
	template := c.file("job.yaml", `command: [echo, "${row.well}", "${row.length}"]`)

	c.ok("submit", template, "--each", path, "--sheet", "May", "--dry-run").prints("echo Å-1 12.5").says(`1 row of the sheet "May"`)
	c.exits(2, "submit", template, "--each", path, "--dry-run").says(`"Sheet1" is empty`, "--sheet")
}

func TestMaxParallelComesFromTheFlagOrElseTheFile(t *testing.T) {
	c := user(t, "default")
	table := c.file("rows.csv", "site,depth\nnorth,1\nsouth,2\n")
	const job = "command: [echo]\nargs: ['${row.site}']\nvariables: {A: 007}\n"
	const batch = "jobScheduleDescriptions: [{command: [echo]}]\n"

	for _, test := range []struct {
		request string
		flags   []string
		want    int32
	}{
		{job + "maxParallel: 2", []string{"--each", table}, 2},
		{job + "maxParallel: 2", []string{"--each", table, "--reuse-pods"}, 2},
		{job + "maxParallel: 0", []string{"--each", table}, 0},
		{job + "maxParallel: 2", []string{"--each", table, "--max-parallel", "0"}, 0},
		{job, []string{"--each", table, "--reuse-pods", "--max-parallel", "3"}, 3},
		{batch + "maxParallel: 2", []string{"--each", table, "--max-parallel", "3"}, 3},
		{batch + "maxParallel: 2", []string{"--max-parallel", "3"}, 3},
		{batch + "maxParallel: 2", nil, 2},
	} {
		// With --strict, any warning fails the command.
		args := append([]string{"submit", "-", "--dry-run", "--strict", "-o", "json"}, test.flags...)
		got := decoded[api.BatchStatus](c.reading(test.request).ok(args...)).MaxParallel
		if got != test.want {
			t.Errorf("%q with %v has maxParallel %d, want %d", test.request, test.flags, got, test.want)
		}
	}

	c.reading(job).exits(2, "submit", "-", "--dry-run", "--max-parallel", "2").says("--max-parallel", "a single job")
	c.reading(batch).exits(2, "submit", "-", "--dry-run", "--max-parallel", "-1").says("0 or more")
	each := []string{"submit", "-", "--dry-run", "--each", table}
	c.reading(job+"maxParallel: many").exits(2, each...).says("maxParallel: must be")
	c.reading(job + "count: 4").ok(each...).says("makes 4 jobs")
}
