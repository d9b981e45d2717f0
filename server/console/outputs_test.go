package console

import (
	"fmt"
	"testing"

	"github.com/batchyard/batchyard/api"
)

func TestOutputsArePagedAndSearchedWithAFewPreviews(t *testing.T) {
	all := []api.OutputFile{{Path: "empty.png"}, {Path: "huge.png", Size: maxPreviewBytes + 1}}
	for i := range 9978 {
		all = append(all, api.OutputFile{Path: fmt.Sprintf("part-%04d.csv", i), Size: 1})
	}
	for i := range 20 {
		all = append(all, api.OutputFile{Path: fmt.Sprintf("plots/%02d.PNG", i), Size: 1})
	}
	type summary struct {
		rows             int
		next             string
		previews, hidden int
	}
	for name, test := range map[string]struct {
		search string
		offset int
		want   summary
	}{
		"the first page": {"", 0, summary{50, "50", maxPreviews, 10}},
		"the last page":  {"", 9995, summary{5, "", 5, 17}},
		"beyond the end": {"", 1 << 40, summary{0, "", 0, 22}},
		"a search":       {" Plots/1", 0, summary{10, "", 10, 0}},
		"a whole page":   {"part-00", 50, summary{50, "", 0, 0}},
	} {
		shown := chooseOutputs(all, test.search, test.offset)
		got := summary{len(shown.Files.Rows), shown.Files.Next, len(shown.Previews), shown.HiddenImages}
		if got != test.want || shown.Count != 10_000 {
			t.Errorf("%s: got %+v of %d files, want %+v", name, got, shown.Count, test.want)
		}
	}
}

func TestACommandIsQuotedAsForAShell(t *testing.T) {
	got := shellLine([]string{"python3", "--rate=0.1", "", "it's $HOME"})
	if want := `python3 --rate=0.1 '' 'it'\''s $HOME'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACommandIsShownAsTheProgramGotIt(t *testing.T) {
	got := invocationOf(api.Attempt{Command: []string{"sh", "-c"}, Args: []string{"echo $$HOME $$$$"}}).Command
	if want := `sh -c 'echo $HOME $$'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSizesHaveTheLargestUnitThatFits(t *testing.T) {
	for bytes, want := range map[int64]string{0: "0 B", 1023: "1023 B", 1536: "1.5 KiB", 1<<20 - 1: "1.0 MiB", 5 << 40: "5.0 TiB"} {
		if got := byteSize(bytes); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
