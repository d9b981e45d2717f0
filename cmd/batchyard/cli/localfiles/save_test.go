package localfiles

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
)

// save lists a file with one text, and delivers another or the same.
func save(t *testing.T, overwrite bool, path, listed, delivered string) (fetched bool, err error) {
	destination, err := OpenDestination("out", overwrite)
	must(t, err)
	defer destination.Close()
	file := api.OutputFile{Path: path, Size: int64(len(listed)), Sha256: fmt.Sprintf("%x", sha256.Sum256([]byte(listed)))}
	return destination.Save(t.Context(), file, func(partial *Partial) error {
		_, err := io.WriteString(partial, delivered)
		return err
	})
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want || err != nil {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func wantEntries(t *testing.T, folder string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(folder); len(entries) != want || err != nil {
		t.Errorf("%s holds %v, %v; want %d entries", folder, entries, err, want)
	}
}

func TestAFileThatIsThereIsKeptUnlessItMayBeOverwritten(t *testing.T) {
	tree(t)
	for _, wantFetched := range []bool{true, false} {
		if fetched, err := save(t, false, "a/b", "one", "one"); fetched != wantFetched || err != nil {
			t.Errorf("got %v, %v; want %v", fetched, err, wantFetched)
		}
	}
	_, err := save(t, false, "a/b", "two", "two")
	wantError(t, err, "out/a/b is there already and differs")
	_, err = save(t, true, "a", "two", "two")
	wantError(t, err, "a folder has that name")
	wantText(t, "out/a/b", "one")

	_, err = save(t, true, "a/b", "two", "two")
	must(t, err)
	wantText(t, "out/a/b", "two")
}

func TestWrongBytesReplaceNothingAndLeaveNothing(t *testing.T) {
	tree(t, "out/mine")
	for _, delivered := range []string{"wrong", "rig", "right and more"} {
		_, err := save(t, true, "mine", "right", delivered)
		wantError(t, err, "not those that the job stored")
	}
	wantText(t, "out/mine", "out/mine")
	wantEntries(t, "out", 1)
}

func TestNothingIsWrittenOutsideTheDestination(t *testing.T) {
	top := tree(t, "other/mine", "out/folder -> ../other", "out/file -> ../other/mine")
	for _, path := range []string{"../other/new", "a/../../other/new", top + "/work/other/new", "folder/new", "folder/mine"} {
		if _, err := save(t, true, path, "x", "x"); err == nil {
			t.Errorf("%s was saved", path)
		}
	}
	_, err := save(t, true, "file", "x", "x")
	must(t, err)
	wantText(t, "out/file", "x")
	wantText(t, "other/mine", "other/mine")
	wantEntries(t, "other", 1)
}

func TestEachJobGetsAFolderOfItsOwn(t *testing.T) {
	jobs := []struct{ id, folder string }{
		{"rate=0.1,depth=2", "rate=0.1,depth=2"},
		{"", "1"},
		{"../x", "2"},
		{"a/b", "3"},
		{"North", "4"},
		{"north", "5"},
		{"\u00e5", "6"},
		{"a\u030a", "7"},
		{".git", "8"},
		{"end.", "9"},
		{"11", "11"},
		{"", "name-11"},
		{"name-11", "12"},
		{"\x1b[2J", "13"},
		{strings.Repeat("x", 256), "14"},
	}
	var statuses []api.JobStatus
	var want []string
	for i, job := range jobs {
		statuses = append(statuses, api.JobStatus{Name: fmt.Sprint("name-", i), JobID: job.id, Index: new(int32(i))})
		want = append(want, job.folder)
	}
	if diff := cmp.Diff(want, JobFolders(statuses)); diff != "" {
		t.Error(diff)
	}
}
