package logresume

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// stamped turns "@3 " into a kubelet's timestamp, three nanoseconds into a minute.
func stamped(log string) string { return strings.ReplaceAll(log, "@", "2030-01-02T03:04:00.00000000") }

func copyReads(t *testing.T, cursor *Cursor, reads ...io.Reader) string {
	t.Helper()
	var out strings.Builder
	for _, read := range reads {
		if _, err := cursor.Copy(&out, read, func() { out.WriteString("<gap>") }); err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func TestCursorCopiesEachByteOnceWhereverReadsAreCut(t *testing.T) {
	log := stamped("@1Z one\n@2Z same\n@2Z same\n@4+00:00 \n@3Z out of order\n@5Z @9Z own stamp\n@6Z unfinished")
	want := stamped("one\nsame\nsame\n\nout of order\n@9Z own stamp\nunfinished")
	for first := range len(log) {
		for second := range len(log) {
			reads := []io.Reader{
				strings.NewReader(log[:first]),
				strings.NewReader(log[:second]),
				strings.NewReader(log),
				strings.NewReader(log),
			}
			if got := copyReads(t, new(Cursor), reads...); got != want {
				t.Fatalf("cuts at %d and %d give %q", first, second, got)
			}
		}
	}
}

func TestCursorGoesOnInALogThatLacksItsBeginning(t *testing.T) {
	for name, test := range map[string]struct {
		tailed             bool
		first, again, want string
	}{
		"rotated before the place":     {false, "@1Z a\n@2Z b\n", "@2Z b\n@3Z c\n", "a\nb\nc\n"},
		"rotated after the place":      {false, "@1Z a\n", "@3Z c\n", "a\n<gap>c\n"},
		"rotated with nothing new":     {false, "@1Z a\n", "", "a\n"},
		"the rest of a long line":      {false, "@1Z a\n@2Z b\n", "12 rest\n@2Z b\n@3Z c\n", "a\nb\nc\n"},
		"a tail within one write":      {true, "@1Z b\n", "@1Z a\n@1Z b\n@2Z c\n", "b\nc\n"},
		"a tail, cut in a later write": {true, "@1Z b\n@2Z c\n", "@1Z a\n@1Z b\n@2Z c\n@2Z d\n", "b\nc\nd\n"},
		"no stamps":                    {false, "1 a\nb", "1 a\nbc\n2\n", "1 a\nbc\n2\n"},
	} {
		first := iotest.OneByteReader(strings.NewReader(stamped(test.first)))
		again := iotest.OneByteReader(strings.NewReader(stamped(test.again)))
		if got := copyReads(t, &Cursor{Tailed: test.tailed}, first, again); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestBookmarkFindsItsPlaceOrSaysThatItCannot(t *testing.T) {
	long := strings.Repeat("x", 2*rememberedBytes) + "end\n"
	for name, test := range map[string]struct {
		tailed          bool
		read, log, rest string
		match           Match
	}{
		"nothing read":              {false, "", "a\n", "a\n", Certain},
		"a log that repeats itself": {false, "a\na\n", "a\na\na\n", "a\n", Certain},
		"only the end is kept":      {false, "start" + long, long[100:] + "b\n", "b\n", Certain},
		"less is kept than read":    {false, "a\nb\n", "b\n", "", Certain},
		"rotated":                   {false, "a\n", "c\n", "c\n", Missing},
		"a tail":                    {true, "b\n", "a\nb\nc\n", "c\n", Certain},
		"a tail that repeats":       {true, "a\n", "a\nb\na\nc\n", "c\n", Ambiguous},
		"an empty tail":             {true, "", "a\n", "", Ambiguous},
	} {
		bookmark := Bookmark{Tailed: test.tailed}
		if _, err := io.Copy(&bookmark, iotest.OneByteReader(strings.NewReader(test.read))); err != nil {
			t.Fatal(err)
		}
		if rest, match := bookmark.Rest([]byte(test.log)); string(rest) != test.rest || match != test.match {
			t.Errorf("%s: got %.100q and match %d, want %q and %d", name, rest, match, test.rest, test.match)
		}
	}
}
