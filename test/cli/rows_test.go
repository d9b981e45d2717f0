package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"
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
