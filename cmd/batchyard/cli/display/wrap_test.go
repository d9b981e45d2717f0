package display

import (
	"fmt"
	"strings"
	"testing"
)

func TestWrapKeepsNamesAndCommandsWhole(t *testing.T) {
	for text, want := range map[string]string{
		"short":                                         "short",
		`give five fields, as in "0 3 * * *"`:           "give five fields, as in\n\"0 3 * * *\"",
		"the job's time is 'tomorrow 9:00'":             "the job's time is\n'tomorrow 9:00'",
		"  one two three four five six seven eight":     "  one two three four five six\n  seven eight",
		"see batch-with-a-name-that-is-too-long-to-fit": "see\nbatch-with-a-name-that-is-too-long-to-fit",
		"To follow it: batchyard wait @mine":            "To follow it:\nbatchyard wait @mine",
		"it goes on until `batchyard stop`, or ends":    "it goes on until\n`batchyard stop`, or ends",
	} {
		if got := Wrap(text, 30); got != want {
			t.Errorf("Wrap(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestStreamsNeverShareALine(t *testing.T) {
	var out strings.Builder
	mixer := LineMixer{Out: &out}
	a := mixer.Stream("a | ")
	b := mixer.Stream("b | ")
	fmt.Fprint(a, "one ")
	fmt.Fprint(b, "10%\r100%\r\n\nno end")
	fmt.Fprint(a, "line\n")
	a.Close()
	b.Close()
	if want := "b | 100%\nb | \na | one line\nb | no end\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
