package display

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/mattn/go-runewidth"

	"github.com/batchyard/batchyard/api"
)

func terminal(w *strings.Builder, columns int) Screen {
	return Screen{Writer: w, Width: func() int { return columns }}
}

func TestSafeSpellsOutWhatCouldDriveATerminal(t *testing.T) {
	for text, want := range map[string]string{
		`Tromsø 边 "a\b"`:      `Tromsø 边 "a\b"`,
		"\x1b]0;title\a":      `\x1b]0;title\a`,
		"a\r\nb\tc\b":         `a\r\nb\tc\b`,
		"\u009b2J \x9b2J\x7f": `\u009b2J \x9b2J\x7f`,
		"\u202egpj.exe\u2028": `\u202egpj.exe\u2028`,
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestDurationHasTwoUnits(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second:             "0s",
		59600 * time.Millisecond: "1m00s",
		125 * time.Second:        "2m05s",
		61 * time.Minute:         "1h01m",
		50 * time.Hour:           "2d2h",
	} {
		if got := Duration(d); got != want {
			t.Errorf("Duration(%v) = %q, want %q", d, got, want)
		}
	}
}

func TestTableIsWholeOnAPipeAndFitsATerminal(t *testing.T) {
	headings := []string{"NAME", "REASON", "ID", "STATUS"}
	rows := [][]string{{"a-long-name-that-stays", "", "边垂\x1b", "Failed"}, {"b", "", "an id that goes on and on", "Waiting"}}
	var piped, shown strings.Builder
	Screen{Writer: &piped}.Table(headings, rows)
	terminal(&shown, 48).Table(headings, rows)
	if diff := cmp.Diff(`
NAME                    REASON  ID                         STATUS
a-long-name-that-stays  -       边垂\x1b                   Failed
b                       -       an id that goes on and on  Waiting

NAME                    ID               STATUS
a-long-name-that-stays  边垂\x1b         Failed
b                       an id that goe…  Waiting
`, "\n"+piped.String()+"\n"+shown.String()); diff != "" {
		t.Error(diff)
	}
}

func TestPlainProgressHasALineForEachChangeButNoFlood(t *testing.T) {
	var out strings.Builder
	progress := Progress{Screen: Screen{Writer: &out}}
	start := time.Now()
	for _, step := range []struct{ second, succeeded int }{{0, 0}, {1, 1}, {10, 20}, {20, 20}, {30, 5}, {150, 15}} {
		counts := api.Counts{Total: 100, Succeeded: step.succeeded, Waiting: 100 - step.succeeded}
		progress.Update(start.Add(time.Duration(step.second)*time.Second), counts, "")
	}
	if diff := cmp.Diff(`[0s] 0/100 done: 100 waiting
[10s] 20/100 done: 20 succeeded, 80 waiting (2.0/s, 40s left)
[30s] 5/100 done: 5 succeeded, 95 waiting
[2m30s] 15/100 done: 15 succeeded, 85 waiting (5.0/min, 17m00s left)
`, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestTheBarNeverWrapsAndShowsALoneFailure(t *testing.T) {
	for _, columns := range []int{1, 8, 40, 80, 200} {
		var out strings.Builder
		progress := Progress{Screen: terminal(&out, columns)}
		start := time.Now()
		progress.Update(start, api.Counts{}, "\x1b[2J")
		counts := api.Counts{Total: 1000, Succeeded: 499, Failed: 1, Active: 9, Running: 9, Waiting: 491}
		progress.Update(start.Add(time.Minute), counts, "")
		progress.Clear()
		for line := range strings.SplitSeq(out.String(), "\r") {
			if runewidth.StringWidth(line) >= columns || strings.ContainsAny(line, "\n\x1b") {
				t.Errorf("in %d columns: %q", columns, line)
			}
		}
		if columns == 80 && !strings.Contains(out.String(), "\r██████▓▒░░░░░░ 1m00s  500/1000 done, 1 failed, 9 running (8.3/s, 1m00s left)") {
			t.Errorf("got %q", out.String())
		}
	}
}
