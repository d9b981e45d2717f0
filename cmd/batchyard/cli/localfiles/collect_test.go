package localfiles

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/batchyard/batchyard/api"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree makes files, each holding its own name, and enters the folder "work" among them. "a -> b" makes a link.
func tree(t *testing.T, names ...string) (top string) {
	top = t.TempDir()
	must(t, os.Mkdir(filepath.Join(top, "work"), 0o755))
	t.Chdir(filepath.Join(top, "work"))
	for _, entry := range names {
		name, target, isLink := strings.Cut(entry, " -> ")
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if isLink {
			must(t, os.Symlink(target, name))
		} else {
			must(t, os.WriteFile(name, []byte(name), 0o644))
		}
	}
	return top
}

func paths(files []*File) string {
	var all []string
	for _, file := range files {
		all = append(all, file.Path)
	}
	return strings.Join(all, " ")
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAPathInsideTheCurrentDirectoryIsKeptAndAnyOtherLosesItsFolders(t *testing.T) {
	top := tree(t, "src/sim.py", "src/.env", "src/.git/HEAD", "data/a[1].csv", "../far/x", "../far/deep/y",
		"../far/deep/__pycache__/y.pyc")
	for arguments, want := range map[string]string{
		"src/sim.py":             "src/sim.py",
		"./src/../src/sim.py":    "src/sim.py",
		"data/":                  "data/a[1].csv",
		"data/a[1].csv":          "data/a[1].csv",
		".":                      "data/a[1].csv src/.env src/sim.py",
		"src/sim.py src":         "src/sim.py src/.env",
		"src/*":                  "src/sim.py",
		"src/.e*":                "src/.env",
		"../far/x":               "x",
		"../far":                 "far/deep/y far/x",
		"../far/*":               "deep/y x",
		top + "/work/src/sim.py": "sim.py",
	} {
		files, err := new(Finder).Collect(t.Context(), strings.Fields(arguments))
		if got := paths(files); got != want || err != nil {
			t.Errorf("%s gave %q, %v; want %q", arguments, got, err, want)
		}
	}
}

func TestWhatCannotBeSentIsRefusedByName(t *testing.T) {
	tree(t, "x", "../x", "../far/x/inner", "odd/a\\b", "empty/.git/HEAD")
	for arguments, want := range map[string]string{
		"x ../x":     "x and ../x both need the path x",
		"x ../far/x": "x and ../far/x/inner both need the path x",
		"../far/x x": "../far/x/inner and x both need the path x",
		"gone":       "cannot read gone: no such file",
		"*.csv":      "no file matches *.csv",
		"**/x":       "name the folder",
		"odd":        `"odd/a\\b" cannot be sent`,
		"empty":      "the folder empty has no files",
		os.DevNull:   "neither a file nor a folder",
	} {
		_, err := new(Finder).Collect(t.Context(), strings.Fields(arguments))
		wantError(t, err, want)
	}
}

func TestLinksAreFollowedUnlessTheyLoopOrLeadNowhere(t *testing.T) {
	tree(t, "secret", "../far/x", "../far/back -> ../work/data",
		"data/file -> ../../far/x", "data/folder -> ../../far", "data/up -> ..", "data/self -> self", "data/broken -> gone")
	must(t, os.Chmod("../far/x", 0o700))
	var finder Finder
	files, err := finder.Collect(t.Context(), []string{"data"})
	must(t, err)
	if got := paths(files); got != "data/file data/folder/x" || !files[0].Executable {
		t.Errorf("got %q, with the first %+v", got, files[0])
	}
	want := []string{
		"data/broken is a link that leads nowhere, and is left out",
		"data/folder/back is a link to a folder that holds it, and is left out",
		"data/self is a link that leads nowhere, and is left out",
		"data/up is a link to a folder that holds it, and is left out",
	}
	if diff := cmp.Diff(want, finder.Notes); diff != "" {
		t.Error(diff)
	}
}

func TestEachFileOfAFolderAndEachMatchOfAPatternIsAnItem(t *testing.T) {
	tree(t, "data/a.csv", "data/.DS_Store", "data/may/b.csv", "data/may/c.csv", "../one/in.txt", "../two/in.txt")
	for arguments, want := range map[string]string{
		"data":                  "a.csv=data/a.csv may/b.csv=data/may/b.csv may/c.csv=data/may/c.csv",
		"data/*.csv data/a.csv": "a.csv=data/a.csv",
		"data/*":                "a.csv=data/a.csv may=data/may/b.csv data/may/c.csv",
		"../*/in.txt":           "one/in.txt=in.txt two/in.txt=in.txt",
	} {
		items, err := new(Finder).Items(t.Context(), strings.Fields(arguments))
		must(t, err)
		var got []string
		for _, item := range items {
			got = append(got, item.Name+"="+paths(item.Files))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gave %q, want %q", arguments, got, want)
		}
	}
}

func TestLimitsHoldForEachJobAndNameAFile(t *testing.T) {
	tree(t, "lib", "in/a", "in/bbbb") // 3, 4 and 7 bytes
	var finder Finder
	shared, err := finder.Collect(t.Context(), []string{"lib", "in/a"})
	must(t, err)
	items, err := finder.Items(t.Context(), []string{"in"})
	must(t, err)
	selection := Selection{Shared: shared, Items: items}

	must(t, selection.CheckPaths())
	must(t, selection.CheckLimits(api.FileLimits{MaxFileBytes: 7, MaxJobBytes: 14, MaxJobFiles: 3}))
	for want, limits := range map[string]api.FileLimits{
		"in/bbbb is 7 bytes":     {MaxFileBytes: 6, MaxJobBytes: 14, MaxJobFiles: 3},
		"the largest is in/bbbb": {MaxFileBytes: 7, MaxJobBytes: 13, MaxJobFiles: 3},
		"which in/bbbb passes":   {MaxFileBytes: 7, MaxJobBytes: 14, MaxJobFiles: 2},
	} {
		wantError(t, selection.CheckLimits(limits), want)
	}
}

func TestAFileThatChangesAfterItWasFoundIsNotRead(t *testing.T) {
	for _, changed := range []string{"", "longer"} {
		tree(t, "log")
		files, err := new(Finder).Collect(t.Context(), []string{"log"})
		must(t, err)
		must(t, files[0].Hash(t.Context(), new(atomic.Int64)))
		reader, err := files[0].Open()
		must(t, err)
		must(t, os.WriteFile("log", []byte(changed), 0o644))

		_, err = io.ReadAll(reader)
		reader.Close()
		if _, ok := errors.AsType[*ReadError](err); !ok {
			t.Errorf("reading gave %v", err)
		}
		wantError(t, files[0].Hash(t.Context(), new(atomic.Int64)), "log changed")
	}
}
